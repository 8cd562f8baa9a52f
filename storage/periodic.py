"""Work that a web process does again and again, for as long as it runs."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from django.db import InterfaceError, OperationalError

logger = logging.getLogger(__name__)


async def repeat(part: Callable[[], Awaitable[object]], seconds: float) -> None:
    """A failure is logged, and the next time comes all the same."""
    while True:
        try:
            await part()
        except (InterfaceError, OperationalError) as error:
            logger.warning("Background work cannot reach the database: %s", error)
        except Exception:
            logger.exception("A piece of background work failed.")
        await asyncio.sleep(seconds)


@asynccontextmanager
async def in_background(*work: Awaitable[None]) -> AsyncIterator[None]:
    running = asyncio.gather(*work)
    try:
        yield
    finally:
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
