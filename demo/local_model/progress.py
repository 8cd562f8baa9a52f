from collections.abc import Callable
from threading import Event

from demo.local_model.errors import LocalModelError

Report = Callable[[str, float | None], None]


class Progress:
    """Passes on at most one report per percent, and ends the work once `stopped` is set."""

    def __init__(self, report: Report, stopped: Event) -> None:
        self._report = report
        self._stopped = stopped
        self._last: tuple[str, int | None] | None = None

    def __call__(self, sentence: str, fraction: float | None) -> None:
        if self._stopped.is_set():
            raise LocalModelError("The local model was stopped before it was ready.")
        step = (sentence, None if fraction is None else int(fraction * 100))
        if step != self._last:
            self._last = step
            self._report(sentence, fraction)
