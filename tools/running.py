"""Running a deployment's code where a hang can be walked away from.

A coroutine runs on one shared event loop and can be cancelled. A plain function cannot be
stopped, so it gets a daemon thread that is left behind if it overruns.
"""

import asyncio
import inspect
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.db import connections

from storage.threads import with_connection

_IDLE_SECONDS = 30

_Job = tuple[Future[Any], Callable[[], Any]]
# The inboxes of the idle threads. The latest is reused first, so spare ones time out.
_idle: list[queue.SimpleQueue[_Job]] = []
_idle_lock = threading.Lock()


def start(work: Callable[[], Any]) -> Future[Any]:
    """Begin `work` at once. Cancelling the future cancels a coroutine and leaves a function be."""
    if inspect.iscoroutinefunction(work):
        return asyncio.run_coroutine_threadsafe(_run_async(work), _shared_loop())
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    with _idle_lock:
        inbox = _idle.pop() if _idle else None
    if inbox is None:
        inbox = queue.SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), name="tool", daemon=True).start()
    inbox.put((future, work))
    return future


def _serve(inbox: queue.SimpleQueue[_Job]) -> None:
    while True:
        try:
            future, work = inbox.get(timeout=_IDLE_SECONDS)
        except queue.Empty:
            with _idle_lock:
                if inbox not in _idle:  # Taken just now: a job is on its way.
                    continue
                _idle.remove(inbox)
            connections.close_all()
            return
        try:
            future.set_result(with_connection(work))
        except BaseException as error:
            future.set_exception(_contained(error))
        del future, work
        with _idle_lock:
            _idle.append(inbox)


async def _run_async(work: Callable[[], Any]) -> Any:
    # Without a context of its own, every tool's ORM calls would queue on one thread.
    async with ThreadSensitiveContext():
        try:
            return await work()
        except (SystemExit, KeyboardInterrupt) as error:
            raise _contained(error) from error
        finally:
            await sync_to_async(connections.close_all)()


def _contained(error: BaseException) -> Exception:
    """A tool that calls `sys.exit()` fails; it does not take the process along."""
    return error if isinstance(error, Exception) else RuntimeError(repr(error))


@cache
def _loop_once() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="async-tools", daemon=True).start()
    return loop


def _shared_loop() -> asyncio.AbstractEventLoop:
    with _idle_lock:
        return _loop_once()
