"""Chainlit around the openai SDK. With `DATABASE_URL` set, it turns on its own data layer."""

import inspect
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import asyncpg
import chainlit as cl
from openai import AsyncOpenAI, DefaultAioHttpClient

from benchmarks.turns import shop


def describe(tool: Callable[..., object]) -> dict[str, Any]:
    properties = {name: {"type": "string"} for name in inspect.signature(tool).parameters}
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    function = {"name": tool.__name__, "description": tool.__doc__, "parameters": parameters}
    return {"type": "function", "function": function}


FUNCTIONS = {tool.__name__: tool for tool in shop.TOOLS}
SCHEMAS = [describe(tool) for tool in shop.TOOLS]
FRAME_SECONDS = float(os.environ["FRAME_SECONDS"])
client = AsyncOpenAI(http_client=DefaultAioHttpClient())


@cl.on_app_startup
async def create_tables() -> None:
    if url := os.environ.get("DATABASE_URL"):
        connection = await asyncpg.connect(url)
        await connection.execute(Path(__file__).with_name("chainlit_tables.sql").read_text())
        await connection.close()


@cl.on_message
async def on_message(message: cl.Message) -> None:
    history = cl.user_session.get("history") or [{"role": "system", "content": shop.INSTRUCTIONS}]
    cl.user_session.set("history", history)
    history.append({"role": "user", "content": message.content})
    answer = cl.Message(content="")
    while calls := await ask_model(history, answer):
        history.append({"role": "assistant", "tool_calls": calls})
        for call in calls:
            result = await call_tool(**call["function"])
            history.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    history.append({"role": "assistant", "content": answer.content})
    await answer.send()


async def ask_model(history: list[Any], answer: cl.Message) -> list[dict[str, Any]]:
    """Stream the model's text into `answer` and return the calls it made."""
    calls: dict[int, dict[str, Any]] = {}
    stream = await client.chat.completions.create(
        model=os.environ["MODEL"], messages=history, tools=SCHEMAS, stream=True
    )
    unsent, next_frame = "", 0.0
    async for chunk in stream:
        delta = chunk.choices[0].delta
        unsent += delta.content or ""
        if unsent and (chunk.choices[0].finish_reason or time.monotonic() >= next_frame):
            await answer.stream_token(unsent)
            unsent, next_frame = "", time.monotonic() + FRAME_SECONDS
        for part in delta.tool_calls or ():
            if part.id:
                function = {"name": part.function.name, "arguments": ""}
                calls[part.index] = {"id": part.id, "type": "function", "function": function}
            calls[part.index]["function"]["arguments"] += part.function.arguments or ""
    return list(calls.values())


@cl.step(type="tool")
async def call_tool(name: str, arguments: str) -> str:
    if name in shop.NEEDS_APPROVAL:
        actions = [
            cl.Action(name="approve", label="Confirm", payload={}),
            cl.Action(name="reject", label="Reject", payload={}),
        ]
        choice = await cl.AskActionMessage(content=f"Run {name}?", actions=actions).send()
        if not choice or choice["name"] != "approve":
            return "The user said no."
    return json.dumps(FUNCTIONS[name](**json.loads(arguments)))
