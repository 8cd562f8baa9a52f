"""Threads that keep their database connections, since opening one costs more than a turn."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, InterfaceError, OperationalError, connections

P = ParamSpec("P")
T = TypeVar("T")

_CHECK_AFTER_IDLE_SECONDS = 1.0

_pool = ThreadPoolExecutor(4, thread_name_prefix="database")
_thread = threading.local()


def with_connection(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Run `work` here, first dropping this thread's connection if the server has closed it."""
    db = connections[DEFAULT_DB_ALIAS]
    idle = time.monotonic() - getattr(_thread, "last_used", 0.0)
    if db.connection is not None and (db.errors_occurred or idle > _CHECK_AFTER_IDLE_SECONDS):
        if not db.is_usable():
            db.close()
        db.errors_occurred = False
    try:
        return work(*args, **kwargs)
    finally:
        _thread.last_used = time.monotonic()


class DatabaseAway(OperationalError):
    """Handrail's own database is out of reach, as opposed to one that a tool uses."""


@contextmanager
def telling_outages_apart() -> Iterator[None]:
    try:
        yield
    except (InterfaceError, OperationalError) as error:
        db = connections[DEFAULT_DB_ALIAS]
        try:
            db.ensure_connection()
        except OperationalError:
            raise DatabaseAway(*error.args) from error
        if db.is_usable():
            raise
        raise DatabaseAway(*error.args) from error


def submit(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    return _pool.submit(with_connection, work, *args, **kwargs)


async def in_database(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Await short database work. It must not wait for the network: there are only four threads."""
    return await asyncio.wrap_future(submit(work, *args, **kwargs))
