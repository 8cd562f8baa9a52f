"""Carries hints to every web process: directly within this one, over Redis to the others.

The relay is imported on first use, as Redis's client is slow to load and most commands need none.
"""

import asyncio
import threading
from collections.abc import Callable

from django.conf import settings

from conversations.hints import Hint
from conversations.models import Conversation

_lock = threading.Lock()
_waiting: list[Hint] = []


class Listener:
    """A web process's end of the bus. `deliver` is always called on its event loop."""

    current: "Listener | None" = None

    def __init__(self, deliver: Callable[[Hint, Conversation | None], None]) -> None:
        self.loop, self.thread = asyncio.get_running_loop(), threading.get_ident()
        self._deliver = deliver
        self._relay = None
        if settings.REDIS_URL:
            from conversations.relay import Relay

            self._relay = Relay(lambda hint: deliver(hint, None))
        Listener.current = self

    def send(self, hint: Hint, leased: Conversation | None) -> None:
        self._deliver(hint, leased)
        if self._relay:
            self._relay.send(hint)

    async def run(self) -> None:
        if self._relay:
            await self._relay.run()


def in_web_process() -> bool:
    return Listener.current is not None


def publish(hint: Hint, leased: Conversation | None = None, *, can_wait: bool = False) -> None:
    """Send a hint from any thread of any process. It never fails: the sweep repairs a loss.

    `leased` goes only to this process, which has taken the lease on that conversation's turn.
    A worker keeps one that `can_wait` until its next hint, or `flush`.
    """
    listener = Listener.current
    if listener is not None and listener.thread == threading.get_ident():
        listener.send(hint, leased)
    elif listener is not None and not listener.loop.is_closed():
        listener.loop.call_soon_threadsafe(listener.send, hint, leased)
    elif settings.REDIS_URL:
        with _lock:
            _waiting.append(hint)
        if not can_wait:
            flush()


def flush() -> None:
    with _lock:
        hints = _waiting.copy()
        _waiting.clear()
    if hints:
        from conversations.relay import send_now

        send_now(hints)
