"""LangGraph, through LangChain's `create_agent`, with its checkpoints in PostgreSQL."""

import os
from collections.abc import AsyncIterator
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessageChunk
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.types import Command
from openai import DefaultAioHttpClient
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool

from benchmarks.peers.thin_socket import Approve, socket_app
from benchmarks.turns import shop

agent: Any = None


async def build() -> Any:
    options = {"autocommit": True, "row_factory": dict_row}
    pool = AsyncConnectionPool(os.environ["DATABASE_URL"], min_size=10, kwargs=options, open=False)
    await pool.open()
    checkpoints = AsyncPostgresSaver(pool)
    await checkpoints.setup()
    return create_agent(
        ChatOpenAI(model=os.environ["MODEL"], http_async_client=DefaultAioHttpClient()),
        tools=list(shop.TOOLS),
        system_prompt=shop.INSTRUCTIONS,
        middleware=[HumanInTheLoopMiddleware(dict.fromkeys(shop.NEEDS_APPROVAL, True))],
        checkpointer=checkpoints,
    )


async def reply(conversation_id: str, message: str, approve: Approve) -> AsyncIterator[str]:
    global agent
    agent = agent or await build()
    config = {"configurable": {"thread_id": conversation_id}}
    given: Any = {"messages": [{"role": "user", "content": message}]}
    while given:
        requests = []
        async for mode, data in agent.astream(given, config, stream_mode=["messages", "updates"]):
            if mode == "messages" and isinstance(data[0], AIMessageChunk) and data[0].content:
                yield data[0].content
            elif mode == "updates" and "__interrupt__" in data:
                requests = data["__interrupt__"][0].value["action_requests"]
        decisions = [
            {"type": "approve" if await approve(request["name"]) else "reject"}
            for request in requests
        ]
        given = Command(resume={"decisions": decisions}) if decisions else None


app = socket_app(reply)
