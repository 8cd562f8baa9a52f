"""The embedded set-up's broker: Celery's memory transport, waiting where that one would poll."""

import threading
from contextlib import suppress
from queue import Empty
from typing import Any

from kombu.transport import memory

_sent = threading.Event()


class Channel(memory.Channel):
    def _put(self, queue: str, message: Any, **options: Any) -> None:
        super()._put(queue, message, **options)
        _sent.set()


class Transport(memory.Transport):
    Channel = Channel

    def drain_events(self: Any, connection: Any, timeout: float | None = None, **_: Any) -> None:
        while True:
            _sent.clear()
            with suppress(Empty):
                self.cycle.get(self._deliver)
                return
            if not _sent.wait(timeout):
                raise TimeoutError
