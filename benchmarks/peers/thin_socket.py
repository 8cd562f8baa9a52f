"""The least web server that puts an agent library behind a WebSocket: one conversation each."""

import uuid
from collections.abc import AsyncIterator, Awaitable, Callable

from fastapi import FastAPI, WebSocket

Approve = Callable[[str], Awaitable[bool]]
"""Asks the user whether the named tool may run."""

Reply = Callable[[str, str, Approve], AsyncIterator[str]]
"""Takes a conversation's id, the user's message and an `Approve`; yields the answer's tokens."""


def socket_app(reply: Reply) -> FastAPI:
    app = FastAPI()

    @app.get("/healthz")
    async def health() -> None:
        return None

    @app.websocket("/ws")
    async def converse(socket: WebSocket) -> None:
        async def approve(tool: str) -> bool:
            await socket.send_json({"type": "approval", "tool": tool})
            return await socket.receive_text() == "approve"

        await socket.accept()
        conversation_id = str(uuid.uuid4())
        async for message in socket.iter_text():
            async for token in reply(conversation_id, message, approve):
                await socket.send_json({"type": "token", "text": token})
            await socket.send_json({"type": "done"})

    return app
