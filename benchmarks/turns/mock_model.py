"""A streaming Chat Completions server that calls the turn's tool, then gives the turn's answer."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import Any

import orjson
from aiohttp import web

from benchmarks.turns.script import TOKENS_PER_SECOND, Turn
from tests.support.servers import HOST, free_port

MODEL = "mock"
ORDER_ID = re.compile(r"\bW\d{7,}\b")


class MockModel:
    def __init__(self) -> None:
        self.turns: dict[str, Turn] = {}
        self._port = free_port()
        self.url = f"http://{HOST}:{self._port}/v1"

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        app = web.Application()
        app.router.add_post("/v1/chat/completions", self._complete)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1, handler_cancellation=True)
        await runner.setup()
        try:
            await web.TCPSite(runner, HOST, self._port).start()
            yield
        finally:
            await runner.cleanup()

    async def _complete(self, request: web.Request) -> web.StreamResponse:
        body = orjson.loads(await request.read())
        orders = ORDER_ID.findall(_said_by("user", body))  # A memory may name earlier ones.
        turn = self.turns.get(orders[-1]) if orders else None
        offered = [tool["function"]["name"] for tool in body.get("tools", [])]
        if turn is None or turn.tool not in offered or not body.get("stream"):
            problem = "Expected a streaming request, for a live turn, that offers the turn's tool."
            return web.json_response({"error": {"message": problem}}, status=400)
        turn.model_requests += 1
        turn.tools_offered = len(offered)
        turn.tool_result = _said_by("tool", body)

        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        deltas = list(_answer(turn) if turn.tool_result else _tool_call(turn))
        started = time.perf_counter()
        turn.emitted = [started + number / TOKENS_PER_SECOND for number in range(len(deltas))]
        for number, delta in enumerate(deltas):
            if turn.paced:
                await asyncio.sleep(turn.emitted[number] - time.perf_counter())
            await response.write(_event(turn, [_choice(delta)]))
        ending = _event(turn, [_choice({}, "stop" if turn.tool_result else "tool_calls")])
        if (body.get("stream_options") or {}).get("include_usage"):
            usage = {"prompt_tokens": 1, "completion_tokens": len(deltas)}
            ending += _event(turn, [], usage={**usage, "total_tokens": sum(usage.values())})
        await response.write_eof(ending + b"data: [DONE]\n\n")
        return response


def _said_by(role: str, body: dict[str, Any]) -> str:
    return " ".join(str(entry["content"]) for entry in body["messages"] if entry["role"] == role)


def _tool_call(turn: Turn) -> Iterator[dict[str, Any]]:
    function = {"name": turn.tool, "arguments": ""}
    call = {"index": 0, "id": f"call_{turn.order_id}", "type": "function", "function": function}
    yield {"role": "assistant", "tool_calls": [call]}
    for piece in ('{"order_id":"', turn.order_id, '"}'):
        yield {"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}


def _answer(turn: Turn) -> Iterator[dict[str, Any]]:
    yield {"role": "assistant", "content": turn.tokens[0]}
    yield from ({"content": token} for token in turn.tokens[1:])


def _choice(delta: dict[str, Any], finish_reason: str | None = None) -> dict[str, Any]:
    return {"index": 0, "delta": delta, "finish_reason": finish_reason}


def _event(turn: Turn, choices: list[dict[str, Any]], **extra: object) -> bytes:
    chunk = {
        "id": f"chatcmpl-{turn.order_id}-{turn.model_requests}",
        "object": "chat.completion.chunk",
        "created": int(time.time()),
        "model": MODEL,
        "choices": choices,
        **extra,
    }
    return b"data: " + orjson.dumps(chunk) + b"\n\n"
