"""The one way out to a connection: no proxy, redirect or cookie jar, and to checked addresses."""

import asyncio
import socket
import ssl
import time
from functools import cache

import httpx2

from tools.connectors.addresses import is_reachable

CONNECT_SECONDS = 5.0


class NeverSent(httpx2.ConnectError):
    """No connection was made. The message says why, and holds nothing of the request."""


@cache
def tls() -> ssl.SSLContext:
    """The system's certificates, or those in SSL_CERT_FILE."""
    return httpx2.create_ssl_context()


class Transport(httpx2.AsyncBaseTransport):
    """For one host. It connects to the very address that it checked.

    A server may close an idle connection just as it is reused, which looks like a request that
    was lost after it arrived. So one that must not be left in doubt does without `keep_alive`.
    """

    def __init__(self, *, keep_alive: bool) -> None:
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20 * keep_alive)
        self._pool = httpx2.AsyncHTTPTransport(verify=tls(), trust_env=False, limits=limits)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        seconds = request.extensions.get("timeout", {}).get("connect") or CONNECT_SECONDS
        deadline, host = time.monotonic() + seconds, request.url.raw_host.decode()
        addresses, untrusted = await _resolve(host, seconds), False
        for index, address in enumerate(addresses):
            share = max(deadline - time.monotonic(), 0.01) / (len(addresses) - index)
            pinned = httpx2.Request(
                request.method,
                request.url.copy_with(host=address),
                headers=request.headers,
                stream=request.stream,
                extensions={"sni_hostname": host, "timeout": {"connect": share}},
            )
            try:
                return await self._pool.handle_async_request(pinned)
            except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                untrusted |= "CERTIFICATE_VERIFY_FAILED" in str(error)
        raise NeverSent("its certificate is not trusted" if untrusted else "it did not answer")

    async def aclose(self) -> None:
        await self._pool.aclose()


async def _resolve(host: str, seconds: float) -> list[str]:
    try:
        async with asyncio.timeout(seconds):
            loop = asyncio.get_running_loop()
            found = await loop.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise NeverSent("its name was not found") from None
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not (addresses := [address for address in addresses if is_reachable(address)]):
        raise NeverSent("its name leads to an address that is refused")
    return addresses
