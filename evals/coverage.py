"""How much of the product the cases watch over."""

from dataclasses import dataclass

from evals.models import Purpose, Run, RunState, StoredCase


@dataclass(frozen=True)
class Coverage:
    kinds: frozenset[str]
    """Which of `unit`, `flow` and `boundary` have a case."""
    last_run_version: int | None
    """The live catalog version that the last finished run tested."""


def coverage() -> Coverage:
    runs = Run.objects.filter(
        state=RunState.DONE, drafts=None, purpose__in=(Purpose.CASES, Purpose.DEPLOY)
    )
    return Coverage(
        frozenset(StoredCase.objects.values_list("kind", flat=True).distinct()),
        runs.order_by("-finished_at").values_list("version", flat=True).first(),
    )
