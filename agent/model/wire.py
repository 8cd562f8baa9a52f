"""HTTP to a model's server.

Not through the openai SDK: only bytes pass here, its request building cost a tenth of a turn's
CPU, and it hides the connection, which `Stream.rest` needs.
"""

import asyncio
import urllib.request
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, cached_property
from ssl import SSLContext
from typing import Any

import aiohttp
import httpx2
import orjson
from yarl import URL

from agent.model import faults

FRAME_SECONDS = 0.05
_ERROR_BYTES = 16_000


class Stream:
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def read(self) -> bytes:
        """All that has arrived, and nothing only at the end."""
        return await self._response.content.readany()

    async def rest(self) -> None:
        """Leave the tokens with the kernel until the next frame, rather than wake for each.

        All streams share the frames' times, so that one wake serves them all.
        """
        connection = self._response.connection
        transport = connection and connection.transport
        if transport is None:  # The rest is here already.
            return
        transport.pause_reading()
        try:
            now = asyncio.get_running_loop().time() + 0.002  # A timer may come a little early.
            await asyncio.sleep(FRAME_SECONDS - now % FRAME_SECONDS + 0.002)
        finally:
            if not transport.is_closing():
                transport.resume_reading()


class Wire:
    def __init__(self, address: str, path: str, headers: dict[str, str]) -> None:
        self._address, self._path = address, path
        self._headers = {"Content-Type": "application/json", "User-Agent": "Handrail", **headers}

    @cached_property
    def _url(self) -> URL:
        base = URL(self._address)  # Azure's has a query.
        return base.with_path(f"{base.path.rstrip('/')}/{self._path}", keep_query=True)

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        """Made on first use, since it needs a running loop."""
        url, proxies = self._url, urllib.request.getproxies()
        # Looked up once: the library's `trust_env` does it on a thread for every request.
        direct = url.host in ("127.0.0.1", "::1", "localhost") or urllib.request.proxy_bypass(
            url.host_port_subcomponent or ""
        )
        proxy = None if direct else proxies.get(url.scheme) or proxies.get("all")
        if url.user:  # The address brings credentials of its own.
            self._headers.pop("Authorization", None)
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, ssl=_trust() if url.scheme == "https" else True
            ),
            headers=self._headers,
            proxy=proxy and (proxy if "://" in proxy else f"http://{proxy}"),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=10),
        )

    @asynccontextmanager
    async def post(self, body: dict[str, Any]) -> AsyncIterator[Stream]:
        async with self._session.post(self._url, data=orjson.dumps(body)) as response:
            if response.status >= 300:
                try:
                    text = await response.content.readexactly(_ERROR_BYTES)
                except asyncio.IncompleteReadError as shorter:
                    text = shorter.partial
                retry_after = response.headers.get("Retry-After", "")
                refusal = faults.from_status(response.status, _said(text), retry_after)
                refusal.status = response.status
                raise refusal
            yield Stream(response)

    async def close(self) -> None:
        if "_session" in vars(self):
            await self._session.close()


def _said(body: bytes) -> Any:
    try:
        parsed = orjson.loads(body)
    except orjson.JSONDecodeError:
        return body.decode(errors="replace").strip()
    return parsed.get("error", parsed) if isinstance(parsed, dict) else parsed


@cache
def _trust() -> SSLContext:
    """The system's certificates, or those of SSL_CERT_FILE, as for every other request we make."""
    context: SSLContext = httpx2.create_ssl_context()
    return context
