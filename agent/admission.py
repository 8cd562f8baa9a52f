"""How many rounds a web process plays at once. Past that, new turns wait and running ones go on."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress


class Busy(Exception):
    """No place came free in time, or too many are waiting for one."""


class Admission:
    def __init__(self, places: int, patience: float) -> None:
        self._places, self._patience = places, patience
        self._playing = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    @asynccontextmanager
    async def place(self, *, is_new: bool) -> AsyncIterator[None]:
        if is_new and (self._waiting or self._playing >= self._places):
            await self._wait()
        else:
            self._playing += 1
        try:
            yield
        finally:
            self._leave()

    async def _wait(self) -> None:
        if len(self._waiting) >= self._places * 10:
            raise Busy
        self._waiting.append(called := asyncio.get_running_loop().create_future())
        try:
            async with asyncio.timeout(self._patience):
                await called
        except (TimeoutError, asyncio.CancelledError) as error:
            if not called.cancelled():  # The place was given in the same moment.
                self._leave()
            with suppress(ValueError):
                self._waiting.remove(called)
            raise Busy if isinstance(error, TimeoutError) else error from None

    def _leave(self) -> None:
        self._playing -= 1
        while self._waiting and self._playing < self._places:
            if not (called := self._waiting.popleft()).done():
                self._playing += 1
                called.set_result(None)
