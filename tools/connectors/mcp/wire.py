"""HTTP under the MCP SDK, which tells its caller little of what happened there."""

from collections.abc import AsyncIterator
from contextvars import ContextVar
from dataclasses import dataclass

import httpx2
from django.conf import settings

from tools.connectors.transport import NeverSent, Transport


@dataclass
class Exchange:
    """What became of the latest POST that was made for one call."""

    writes: bool = False
    status: int = 0
    retry_after: str = ""
    unsent: str = ""
    too_large: bool = False


# The SDK sends a request in the context of the task that made it.
exchange: ContextVar[Exchange] = ContextVar("exchange")


class NotingTransport(httpx2.AsyncBaseTransport):
    def __init__(self) -> None:
        self._for_reads, self._for_writes = Transport(keep_alive=True), Transport(keep_alive=False)

    async def aclose(self) -> None:
        await self._for_reads.aclose()
        await self._for_writes.aclose()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        noted = exchange.get(Exchange()) if request.method == "POST" else Exchange()
        transport = self._for_writes if noted.writes else self._for_reads
        try:
            response = await transport.handle_async_request(request)
        except NeverSent as why:
            noted.unsent = str(why)
            raise
        noted.status = response.status_code
        noted.retry_after = response.headers.get("Retry-After", "")
        if response.headers.get("Content-Encoding", "identity") != "identity":
            await response.aclose()  # It was not asked for, and would get round the cap.
            raise httpx2.DecodingError("The reply is compressed.")
        if request.method == "POST" and isinstance(response.stream, httpx2.AsyncByteStream):
            response.stream = _Capped(response.stream, noted)
        return response


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, noted: Exchange) -> None:
        self._stream, self._noted = stream, noted

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            # A result often comes twice, as text and as data.
            if (size := size + len(chunk)) > 3 * settings.CONNECTOR_REPLY_BYTES:
                self._noted.too_large = True
                raise httpx2.ReadError("The reply is too large.")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
