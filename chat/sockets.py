"""`/ws/conversations/ID/?after=N`: replay the log, follow it, and take messages."""

import asyncio
import logging
import time
from typing import Any

import orjson
from channels.exceptions import StopConsumer
from channels.generic.websocket import AsyncWebsocketConsumer
from django.utils.translation import gettext as _

from accounts.errors import Refusal
from agent.actions import send_message
from chat import inputs
from chat.errors import as_refusal
from chat.socket_access import authenticate, handshake
from conversations.feed import Feed
from conversations.hub import hub
from conversations.reading import get_conversation
from storage.threads import in_database

logger = logging.getLogger(__name__)

# A socket outlives a logout, so its right to read is checked again when it is next used.
_TRUST_SECONDS = 5


class ConversationSocket(AsyncWebsocketConsumer):
    async def dispatch(self, message: Any) -> None:
        # The stock method makes a thread hop for every frame, to check connections we do not use.
        await getattr(self, message["type"].replace(".", "_"))(message)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.request = handshake(scope)
        self.conversation_id = str(scope["url_route"]["kwargs"]["conversation_id"])
        self.feed: Feed | None = None
        self.writer: asyncio.Task[None] | None = None
        self.scope = scope
        self.base_send: Any = send
        try:
            while True:
                await self.dispatch(await receive())
        except (StopConsumer, OSError):  # The client has gone.
            pass
        finally:
            if self.feed:
                hub.unfollow(self.conversation_id, self.feed)
            if self.writer:
                self.writer.cancel()

    async def connect(self) -> None:
        try:
            after = inputs.parse_after(self.request.GET.get("after", "0"))
            # Follow first and read second, so that no event can fall between the two.
            self.feed = Feed(self.conversation_id, after)
            hub.follow(self.conversation_id, self.feed)
            self.feed.begin(await in_database(self._admit))
        except Exception as error:
            refusal = as_refusal(error)
            if refusal is None:
                raise
            await self._deny(refusal)
            raise StopConsumer from None
        await self.accept()
        self.writer = asyncio.create_task(self._write(self.feed))

    async def websocket_disconnect(self, message: Any) -> None:
        raise StopConsumer

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        frame = None
        try:
            if text_data is None:
                raise Refusal("invalid_json", _("A frame must be text, holding JSON."))
            frame = inputs.parse(inputs.MessageFrame, text_data)
            await in_database(self._send_message, frame)
        except Exception as error:
            refusal = as_refusal(error)
            if refusal is None:
                raise
            data = {"code": refusal.code, "message": refusal.message}
            if frame and frame.client_id:
                data["client_id"] = frame.client_id
            await self.send(orjson.dumps({"type": "error", "data": data}).decode())

    def _admit(self) -> int:
        """Check the right to read, and return the length of the log."""
        self.user = authenticate(self.request)
        self.conversation = get_conversation(conversation_id=self.conversation_id, actor=self.user)
        self.admitted = time.monotonic()
        return self.conversation.seq

    def _send_message(self, frame: inputs.MessageFrame) -> None:
        if time.monotonic() - self.admitted > 1:
            self._admit()
        send_message(
            conversation=self.conversation,
            actor=self.user,
            text=frame.text,
            client_id=frame.client_id or "",
        )

    async def _write(self, feed: Feed) -> None:
        try:
            async for frame in feed.frames():
                if time.monotonic() - self.admitted > _TRUST_SECONDS:
                    await in_database(self._admit)
                await self.send(orjson.dumps(frame).decode())
        except (OSError, RuntimeError):  # The client has gone.
            pass
        except Exception as error:
            refusal = as_refusal(error)
            if refusal is None:
                logger.exception("A socket failed.")
            await self.close(4000 + refusal.status if refusal else 1011)

    async def _deny(self, refusal: Refusal) -> None:
        body = orjson.dumps({"code": refusal.code, "message": refusal.message})
        start = {"status": refusal.status, "headers": [(b"content-type", b"application/json")]}
        await self.base_send({"type": "websocket.http.response.start", **start})
        await self.base_send({"type": "websocket.http.response.body", "body": body})
