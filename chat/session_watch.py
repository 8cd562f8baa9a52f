"""Checks the sessions of a process's widget sockets together, as each alone costs a query."""

import asyncio
import itertools
from collections.abc import Iterator

from chat.widget.sessions import ended
from storage.threads import in_database

_BATCH = 500


class SessionWatch:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._watched: dict[asyncio.Future[None], str] = {}
        self._task: asyncio.Task[None] | None = None

    async def until_in_doubt(self, secret: str) -> None:
        """Returns once the secret is not that of a live session, or could not be looked up."""
        self._watched[doubt := asyncio.get_running_loop().create_future()] = secret
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._watch())
        try:
            await doubt
        finally:
            del self._watched[doubt]

    async def _watch(self) -> None:
        while self._watched:
            await asyncio.sleep(self._seconds)
            for batch in self._batches():
                try:
                    doubted = await in_database(ended, set(batch.values()))
                except Exception:  # Each socket's own check will meet it too, and report it.
                    doubted = set(batch.values())
                for doubt, secret in batch.items():
                    if secret in doubted and not doubt.done():
                        doubt.set_result(None)

    def _batches(self) -> Iterator[dict[asyncio.Future[None], str]]:
        watched = iter(list(self._watched.items()))
        while batch := dict(itertools.islice(watched, _BATCH)):
            yield batch
