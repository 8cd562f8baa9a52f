"""A few threads for short work.

The standard executor wakes its threads in turn, so each job finds a cold thread and, behind it, a
cold database process. Here the thread that finished last goes first.
"""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

from storage.stack import with_room

T = TypeVar("T")

Report = Callable[[Any, BaseException | None], object]
_Job = tuple[Callable[[], Any], Report]


class Pool:
    def __init__(self, size: int, name: str) -> None:
        self._unstarted, self._name = size, name
        self._lock = threading.Lock()
        self._idle: list[SimpleQueue[_Job]] = []
        self._waiting: deque[_Job] = deque()

    def run(self, work: Callable[[], T]) -> "asyncio.Future[T]":
        """Work that is cancelled before its turn comes is not done."""
        loop = asyncio.get_running_loop()
        future = loop.create_future()

        def report(value: Any, error: BaseException | None) -> None:
            try:
                loop.call_soon_threadsafe(_settle, future, value, error)
            except RuntimeError:  # The loop has ended.
                return

        self.start(lambda: future.cancelled() or work(), report)
        return future

    def wait_for(self, work: Callable[[], T]) -> T:
        """From a thread that is not one of this pool's."""
        ended: SimpleQueue[tuple[T, BaseException | None]] = SimpleQueue()
        self.start(work, lambda value, error: ended.put((value, error)))
        value, error = ended.get()
        if error:
            raise error
        return value

    def start(self, work: Callable[[], Any], report: Report) -> None:
        """`report` is given the value or the error, on the pool's thread. It must not raise."""
        job = (work, report)
        with self._lock:
            if self._idle:
                inbox = self._idle.pop()
            elif self._unstarted:
                inbox = SimpleQueue()
                serve = [self._serve, inbox]
                threading.Thread(None, with_room, self._name, serve, daemon=True).start()
                self._unstarted -= 1
            else:
                self._waiting.append(job)
                return
        inbox.put(job)

    def _serve(self, inbox: SimpleQueue[_Job]) -> None:
        while True:
            self._do(*inbox.get(), inbox)

    def _do(self, work: Callable[[], Any], report: Report, inbox: SimpleQueue[_Job]) -> None:
        value = error = None
        try:
            value = work()
        except BaseException as raised:
            error = raised
        with self._lock:  # Before the report, as more work usually follows on it.
            if self._waiting:
                inbox.put(self._waiting.popleft())
            else:
                self._idle.append(inbox)
        report(value, error)


def _settle(future: "asyncio.Future[Any]", value: Any, error: BaseException | None) -> None:
    if future.cancelled():
        return
    if error is None:
        future.set_result(value)
    else:  # A future refuses a StopIteration, and would never be done.
        future.set_exception(RuntimeError(error) if isinstance(error, StopIteration) else error)
