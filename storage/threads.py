"""Threads that keep their database connections, since opening one costs more than a turn."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import ParamSpec, TypeVar

from django.db import InterfaceError, OperationalError

from storage.pool import Pool, Report
from storage.statements import this_thread

P = ParamSpec("P")
T = TypeVar("T")

_CHECK_AFTER_IDLE_SECONDS = 1.0

_pool = Pool(4, "database")


def with_connection(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Run `work` here, first dropping this thread's connection if the server has closed it."""
    db = this_thread.db
    idle = time.monotonic() - this_thread.last_used
    if db.connection is not None and (db.errors_occurred or idle > _CHECK_AFTER_IDLE_SECONDS):
        if not db.is_usable():
            db.close()
        db.errors_occurred = False
    try:
        return work(*args, **kwargs)
    finally:
        this_thread.last_used = time.monotonic()


class DatabaseAway(OperationalError):
    """Handrail's own database is out of reach, as opposed to one that a tool uses."""


@contextmanager
def telling_outages_apart() -> Iterator[None]:
    try:
        yield
    except (InterfaceError, OperationalError) as error:
        db = this_thread.db
        try:
            db.ensure_connection()
        except OperationalError:
            raise DatabaseAway(*error.args) from error
        if db.is_usable():
            raise
        raise DatabaseAway(*error.args) from error


def start_in_database(work: Callable[[], object], report: Report) -> None:
    _pool.start(partial(with_connection, work), report)


def wait_for_database(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """For a thread that is not to open a connection of its own."""
    told_apart = telling_outages_apart()(work)
    return _pool.wait_for(partial(with_connection, told_apart, *args, **kwargs))


async def in_database(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Await short database work. It must not wait for the network: there are only four threads."""
    return await _pool.run(partial(with_connection, work, *args, **kwargs))
