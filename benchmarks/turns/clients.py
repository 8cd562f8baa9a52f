"""One turn from the client's side, in each stack's own protocol."""

import uuid
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson
from aiohttp import ClientSession, ClientWebSocketResponse, WSMsgType

from benchmarks.turns import BenchmarkError
from benchmarks.turns.script import Turn


@dataclass(frozen=True)
class Browser:
    """As in a browser, requests keep their connection and every socket opens a new one."""

    requests: ClientSession
    sockets: ClientSession

    async def post(self, path: str, body: dict[str, str]) -> bytes:
        async with self.requests.post(path, json=body) as response:
            content = await response.read()
            if not response.ok:
                raise BenchmarkError(f"POST {path} gave {response.status}: {content[:500]!r}")
            return content


async def talk_to_handrail(browser: Browser, turn: Turn, *, with_id: bool = False) -> None:
    conversation = orjson.loads(await browser.post("/api/v1/conversations/", {}))["id"]
    async with browser.sockets.ws_connect(f"/ws/conversations/{conversation}/?after=0") as socket:
        more = {"client_id": turn.order_id} if with_id else {}
        await socket.send_json({"type": "message", "text": turn.start(), **more})
        async for frame in _frames(socket):
            event = orjson.loads(frame)
            match event["type"], event.get("data"):
                case "delta", {"offset": offset, "text": text}:
                    if offset != len(turn.text):
                        raise BenchmarkError(f"a delta at {offset} followed {turn.text!r}")
                    turn.receive(text)
                case "message", {"role": "assistant", "text": text}:
                    # The stored message completes the draft, and must not contradict it.
                    turn.receive(text.removeprefix(turn.text))
                case "card", {"state": "awaiting_user", "id": card}:
                    turn.clicks += 1
                    path = f"/api/v1/approvals/{card}/decision/"
                    await browser.post(path, {"decision": "approve"})
                case "turn", {"state": "done"}:
                    return
                case ("turn", {"state": "stopped" | "failed" | "handed_off"}) | ("error", _):
                    raise BenchmarkError(f"the turn ended with {frame}")


async def talk_to_thin_socket(browser: Browser, turn: Turn) -> None:
    async with browser.sockets.ws_connect("/ws") as socket:
        await socket.send_str(turn.start())
        async for frame in _frames(socket):
            match orjson.loads(frame):
                case {"type": "token", "text": text}:
                    turn.receive(text)
                case {"type": "approval"}:
                    turn.clicks += 1
                    await socket.send_str("approve")
                case {"type": "done"}:
                    return


async def talk_to_chainlit(browser: Browser, turn: Turn) -> None:
    """Speak Socket.IO as Chainlit's page does: 40 joins, 42 is an event, 43 answers one."""
    path = "/ws/socket.io/?EIO=4&transport=websocket"
    async with browser.sockets.ws_connect(path) as socket:

        async def send(code: str, payload: object) -> None:
            await socket.send_str(code + orjson.dumps(payload).decode())

        answered = False
        async for frame in _frames(socket):
            if frame.startswith("0"):
                await send("40", {"sessionId": str(uuid.uuid4()), "clientType": "webapp"})
            elif frame == "2":
                await socket.send_str("3")
            elif frame.startswith("40"):
                await send("42", ["connection_successful"])
            elif frame.startswith("42"):
                start = frame.index("[")
                match orjson.loads(frame[start:]):
                    case ["stream_token", {"token": text}] | ["stream_start", {"output": text}]:
                        turn.receive(text)
                    case ["clear_call_fn", _]:  # The last event of the greeting.
                        await send("42", ["client_message", _chainlit_message(turn.start())])
                    case ["ask", _]:
                        turn.clicks += 1
                        await send(f"43{frame[2:start]}", [{"name": "approve", "label": "Confirm"}])
                    case ["new_message", {"isError": True}]:
                        raise BenchmarkError(f"the turn ended with {frame}")
                    case ["new_message", {"type": "assistant_message"}]:
                        answered = bool(turn.text)
                    case ["task_end", _] if answered:
                        return


def _chainlit_message(text: str) -> dict[str, Any]:
    step = {"id": str(uuid.uuid4()), "name": "User", "type": "user_message", "output": text}
    return {"message": {**step, "createdAt": datetime.now(UTC).isoformat()}}


async def _frames(socket: ClientWebSocketResponse[Any]) -> AsyncIterator[str]:
    while (frame := await socket.receive()).type is WSMsgType.TEXT:
        yield frame.data
    raise BenchmarkError(f"the socket closed before the turn ended: {frame}")
