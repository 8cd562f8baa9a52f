"""One session with each MCP server, kept open on a thread of its own and shared by all calls."""

import asyncio
import contextvars
import threading
from collections.abc import AsyncIterator, Coroutine
from concurrent.futures import Future
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, TypeVar

import httpx2
import mcp
from mcp import types
from mcp.client.streamable_http import streamable_http_client

from tools.connectors.mcp.servers import Server, Unreached
from tools.connectors.mcp.wire import Exchange, NotingTransport, exchange
from tools.connectors.transport import tls

T = TypeVar("T")

OPENING_SECONDS = 30
_IDLE_SECONDS = 1800
_MAX_PAGES, _MAX_TOOLS = 100, 2000

_loop = asyncio.new_event_loop()
threading.Thread(target=_loop.run_forever, name="mcp", daemon=True).start()
_sessions: dict[str, "Session"] = {}


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    """In an empty context, so that MCP's POSTs are not taken for writes that a read made."""
    tls()
    return contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, _loop)


class Session:
    sdk: mcp.ClientSession

    def __init__(self, server: Server) -> None:
        self.server, self.retired = server, False
        self._users, self._why_closed = 0, ""
        self._opened, self._unwanted = asyncio.Event(), asyncio.Event()
        self._idle: asyncio.TimerHandle | None = None
        self._task = _loop.create_task(self._hold(), context=contextvars.Context())

    @classmethod
    def with_server(cls, server: Server) -> "Session":
        session = _sessions.get(server.name)
        if session is None or session.retired or session.server != server:
            if session:
                session.retire()
            session = _sessions[server.name] = cls(server)
        return session

    def retire(self) -> None:
        """It takes no new calls, and closes after those that are under way."""
        self.retired = True
        if not self._users:
            self._unwanted.set()

    @asynccontextmanager
    async def in_use(self) -> AsyncIterator[None]:
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            if self._idle:
                self._idle.cancel()
            self._idle = _loop.call_later(0 if self.retired else _IDLE_SECONDS, self.retire)

    async def opened(self) -> None:
        await self._opened.wait()
        if self._why_closed:
            raise Unreached(self._why_closed)

    async def listing(self) -> list[types.Tool]:
        tools, cursor = [], None
        for _ in range(_MAX_PAGES):
            page = await self.sdk.list_tools(params=types.PaginatedRequestParams(cursor=cursor))
            tools += page.tools
            if len(tools) > _MAX_TOOLS:
                break
            if not (cursor := page.next_cursor):
                return tools
        raise Unreached(f"it lists more than {_MAX_TOOLS} tools or {_MAX_PAGES} pages of them")

    async def _hold(self) -> None:
        """The SDK's contexts must be entered and left by one task."""
        exchange.set(noted := Exchange())
        try:
            async with asyncio.timeout(OPENING_SECONDS) as opening, AsyncExitStack() as stack:
                self.sdk = await self._open(stack)
                await self.listing()  # From which the SDK learns the arguments that go in headers.
                opening.reschedule(None)
                self._opened.set()
                await self._unwanted.wait()
        except Exception as error:
            self._why_closed = why_unreached(self.server, noted, error)
        finally:
            self.retired = True
            self._opened.set()

    async def _open(self, stack: AsyncExitStack) -> mcp.ClientSession:
        server = self.server
        transport: Any
        if process := server.process:
            known = {
                key: process[key] for key in ("command", "args", "env", "cwd") if key in process
            }
            transport = mcp.StdioServerParameters(**known)
        else:
            http = httpx2.AsyncClient(
                transport=NotingTransport(),
                headers=server.credentials.headers | {"Accept-Encoding": "identity"},
                trust_env=False,
                max_redirects=0,  # The SDK would follow a 307, and so send a call twice.
            )
            await stack.enter_async_context(http)
            url = str(httpx2.URL(server.url, params=server.credentials.query or None))
            transport = streamable_http_client(
                url, http_client=http, keep_open_on_network_error=True
            )
        # A result is checked only once the tool has run, so a mismatch would hide a write.
        client = mcp.Client(transport, cache=None, validate_tool_results=False)
        return (await stack.enter_async_context(client)).session


def why_unreached(server: Server, noted: Exchange, error: BaseException) -> str:
    """In our own words, as the error's may quote credentials."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if noted.unsent or isinstance(error, Unreached):
        return noted.unsent or str(error)
    if noted.status >= 300:
        hint = " (a redirect is not followed)" if noted.status < 400 else ""
        return f"it answered {noted.status}{hint}"
    if isinstance(error, TimeoutError):
        return "it did not answer in time"
    if server.process and isinstance(error, OSError):
        return "its command could not be started"
    return "its process ended or does not speak MCP" if server.process else "it does not speak MCP"
