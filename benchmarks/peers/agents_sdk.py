"""The OpenAI Agents SDK, its sessions in PostgreSQL if `DATABASE_URL` is set, else in SQLite."""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import closing, contextmanager

from agents import (
    Agent,
    OpenAIChatCompletionsModel,
    Runner,
    RunState,
    Session,
    SQLiteSession,
    function_tool,
    set_tracing_disabled,
)
from agents.extensions.memory import SQLAlchemySession
from openai import AsyncOpenAI, DefaultAioHttpClient
from openai.types.responses import ResponseTextDeltaEvent
from sqlalchemy.ext.asyncio import create_async_engine

from benchmarks.peers.thin_socket import Approve, socket_app
from benchmarks.turns import shop

set_tracing_disabled(True)

agent = Agent(
    name="Shop",
    instructions=shop.INSTRUCTIONS,
    model=OpenAIChatCompletionsModel(
        os.environ["MODEL"], AsyncOpenAI(http_client=DefaultAioHttpClient())
    ),
    tools=[
        function_tool(tool, needs_approval=tool.__name__ in shop.NEEDS_APPROVAL)
        for tool in shop.TOOLS
    ],
)
url = os.environ.get("DATABASE_URL", "").replace("postgresql:", "postgresql+asyncpg:")
# A connection for every user: past its size the pool opens and closes one per use.
engine = create_async_engine(url, pool_size=10) if url else None
tables_exist = False


@contextmanager
def stored_session(conversation_id: str) -> Iterator[Session]:
    global tables_exist
    if engine is None:
        with closing(SQLiteSession(conversation_id, "sessions.db")) as session:
            yield session
    else:
        # Only the first session looks for the tables, which takes queries of its own.
        yield SQLAlchemySession(conversation_id, engine=engine, create_tables=not tables_exist)
        tables_exist = True


async def reply(conversation_id: str, message: str, approve: Approve) -> AsyncIterator[str]:
    with stored_session(conversation_id) as session:
        run_input: str | RunState = message
        while True:
            result = Runner.run_streamed(agent, run_input, session=session)
            async for event in result.stream_events():
                if event.type == "raw_response_event" and isinstance(
                    event.data, ResponseTextDeltaEvent
                ):
                    yield event.data.delta
            if not result.interruptions:
                return
            run_input = result.to_state()
            for interruption in result.interruptions:
                if await approve(interruption.name):
                    run_input.approve(interruption)
                else:
                    run_input.reject(interruption)


app = socket_app(reply)
