"""`/ws/inbox/`: tells staff that their queues have changed, and shows that they are at work."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any

from accounts.permissions import require_staff
from accounts.presence import mark_present
from admin_console.counts import queue_counts
from chat.base_socket import BaseSocket
from conversations.hub import hub
from storage.threads import in_database

# A frame this often keeps the operator present, and makes up for any lost hint.
_AT_LEAST_EVERY_SECONDS = 10
_AT_MOST_EVERY_SECONDS = 0.25


class InboxSocket(BaseSocket):
    def authorise(self) -> None:
        require_staff(self.user)

    async def frames(self) -> AsyncGenerator[dict[str, Any]]:
        changed: set[str] = set()
        news = asyncio.Event()

        def note(conversation_id: str) -> None:
            if len(changed) < 1000:
                changed.add(conversation_id)
            news.set()

        hub.staff.add(note)
        try:
            while True:
                news.clear()
                conversations = sorted(changed)
                changed.clear()
                counts = await in_database(self._look)
                yield {"type": "inbox", "data": {"counts": counts, "changed": conversations}}
                await asyncio.sleep(_AT_MOST_EVERY_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(news.wait(), _AT_LEAST_EVERY_SECONDS)
        finally:
            hub.staff.discard(note)

    def _look(self) -> dict[str, int]:
        mark_present(self.user)
        return queue_counts(self.user)
