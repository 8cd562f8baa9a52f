"""Work that a web process does again and again, for as long as it runs."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager

from django.db import InterfaceError, OperationalError

from storage.rows import Query, together
from storage.threads import in_database

logger = logging.getLogger(__name__)

Work = Callable[[], Awaitable[object]]
Sign = Callable[[], Query[bool]]


async def repeat(work: Work, seconds: float) -> None:
    """A failure is logged, and the next time comes all the same."""
    while True:
        await _attempt(work)
        await asyncio.sleep(seconds)


async def repeat_when_due(chores: Mapping[Sign, Work], seconds: float) -> None:
    """Look for the signs of all in one round trip. A chore that takes long holds up no other."""
    begun: dict[Sign, asyncio.Task[None]] = {}

    async def look() -> None:
        idle = [sign for sign in chores if sign not in begun or begun[sign].done()]
        for sign in await in_database(_showing, idle):
            begun[sign] = group.create_task(_attempt(chores[sign]))

    async with asyncio.TaskGroup() as group:
        await repeat(look, seconds)


def _showing(signs: list[Sign]) -> list[Sign]:
    queries = {sign: sign() for sign in signs}
    together(*queries.values())
    return [sign for sign, query in queries.items() if query.result()]


async def _attempt(work: Work) -> None:
    try:
        await work()
    except (InterfaceError, OperationalError) as error:
        logger.warning("Background work cannot reach the database: %s", error)
    except Exception:
        logger.exception("A piece of background work failed.")


@asynccontextmanager
async def in_background(*work: Awaitable[None]) -> AsyncIterator[None]:
    running = asyncio.gather(*work)
    try:
        yield
    finally:
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
