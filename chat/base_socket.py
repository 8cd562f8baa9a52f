"""What every socket does: admit its user, stream frames, and answer a refusal in one shape."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import ExitStack, aclosing, suppress
from typing import Any

import orjson
from channels.exceptions import StopConsumer
from channels.generic.websocket import AsyncWebsocketConsumer
from django.utils.translation import gettext as _

from accounts.errors import Refusal
from chat.errors import as_refusal
from chat.session_watch import SessionWatch
from chat.socket_access import SUBPROTOCOL, authenticate, handshake, offered_secret
from storage.threads import in_database

logger = logging.getLogger(__name__)

# A socket outlives a logout, so its right to read is checked again when it is next used.
_TRUST_SECONDS = 5
_sessions = SessionWatch(_TRUST_SECONDS)


class BaseSocket(AsyncWebsocketConsumer):
    def prepare(self) -> None:
        """On the event loop, before the user is known. `self.cleanup` undoes what it sets up."""

    def authorise(self) -> None:
        """On a database thread: refuse `self.user` unless they may have this socket."""
        raise NotImplementedError

    def frames(self) -> AsyncGenerator[dict[str, Any]]:
        raise NotImplementedError

    async def take(self, text: str) -> None:
        raise Refusal("invalid_request", _("This socket takes no frames."))

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.scope, self.request = scope, handshake(scope)
        self.base_send: Any = send
        with ExitStack() as self.cleanup:
            try:
                while True:
                    await self.dispatch(await receive())
            except (StopConsumer, OSError):  # The client has gone.
                pass

    async def dispatch(self, message: Any) -> None:
        # The stock method makes a thread hop for every frame, to check connections we do not use.
        await getattr(self, message["type"].replace(".", "_"))(message)

    async def connect(self) -> None:
        try:
            self.prepare()
            await in_database(self.admit)
        except Exception as error:
            await self._deny(_refusal(error))
            raise StopConsumer from None
        speaks_ours = SUBPROTOCOL in (self.scope.get("subprotocols") or ())
        await self.accept(SUBPROTOCOL if speaks_ours else None)
        self._start(self._write)
        if offered_secret(self.request):
            self._start(self._watch)

    async def websocket_disconnect(self, message: Any) -> None:
        raise StopConsumer

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            if text_data is None:
                raise Refusal("invalid_json", _("A frame must be text, holding JSON."))
            await self.take(text_data)
        except Exception as error:
            await self.send_error(error)

    async def send_error(self, error: Exception, **more: str) -> None:
        refusal = _refusal(error)
        data = {"code": refusal.code, "message": refusal.message, **more}
        await self.send(orjson.dumps({"type": "error", "data": data}).decode())

    def admit(self) -> None:
        self.user = authenticate(self.request)
        self.authorise()
        self.admitted = time.monotonic()

    async def _write(self) -> None:
        send = self.base_send
        async with aclosing(self.frames()) as frames:
            async for frame in frames:
                if time.monotonic() - self.admitted > _TRUST_SECONDS:
                    await in_database(self.admit)
                await send({"type": "websocket.send", "text": orjson.dumps(frame).decode()})

    async def _watch(self) -> None:
        """A widget clears its screen when its session ends, so even a quiet socket is closed."""
        while secret := offered_secret(self.request):
            await _sessions.until_in_doubt(secret)
            await in_database(authenticate, self.request)

    def _start(self, work: Callable[[], Awaitable[None]]) -> None:
        self.cleanup.callback(asyncio.create_task(self._until_refused(work)).cancel)

    async def _until_refused(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        except (OSError, RuntimeError):  # The client has gone.
            pass
        except Exception as error:
            refusal = as_refusal(error)
            if refusal is None:
                logger.exception("A socket failed.")
            with suppress(OSError, RuntimeError):  # Reader and watcher may be refused together.
                await self.close(4000 + refusal.status if refusal else 1011)

    async def _deny(self, refusal: Refusal) -> None:
        body = orjson.dumps({"code": refusal.code, "message": refusal.message})
        start = {"status": refusal.status, "headers": [(b"content-type", b"application/json")]}
        await self.base_send({"type": "websocket.http.response.start", **start})
        await self.base_send({"type": "websocket.http.response.body", "body": body})


def _refusal(error: Exception) -> Refusal:
    if (refusal := as_refusal(error)) is None:
        raise error
    return refusal
