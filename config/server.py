"""Uvicorn, set up to leave a proxy's pool without dropping a request."""

import asyncio
import select
import signal
import socket
import time
from contextlib import suppress
from types import FrameType
from typing import Any

import uvicorn

from config import health
from config.http import MAX_BODY_BYTES
from config.startup import settle_heap

# After the port has closed, for the requests of connections that were accepted just before.
_LAST_CALL_SECONDS = 1


def run_server(application: Any, listener: socket.socket, drain: int) -> None:
    """Serve until a signal comes, and for `drain` seconds more."""
    settle_heap()
    config = uvicorn.Config(
        application,
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=MAX_BODY_BYTES,
        ws_per_message_deflate=False,
        # Longer than a proxy's usual minute, or it might send a request just as we hang up.
        timeout_keep_alive=75,
        timeout_lame_duck=drain and drain + _LAST_CALL_SECONDS,
        timeout_graceful_shutdown=5,
    )
    # Uvicorn raises the signal again once it has stopped, and the worker has yet to be waited for.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        _Server(config).run([listener])


class _Server(uvicorn.Server):
    _signalled: asyncio.Future[None] | None = None

    async def main_loop(self) -> None:
        """Uvicorn's own wakes ten times a second, to see whether a signal has come."""
        self._signalled = signalled = asyncio.get_running_loop().create_future()
        while not await self.on_tick(0):
            await asyncio.wait([signalled], timeout=1)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        if self._signalled:
            self._signalled.get_loop().call_soon_threadsafe(self._signalled.cancel)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        health.stopping.set()
        closing = asyncio.create_task(self._close_port_early(sockets or []))
        await super().shutdown(sockets)
        closing.cancel()

    async def _close_port_early(self, listeners: list[socket.socket]) -> None:
        """A proxy takes a refused request elsewhere, but not a POST that was accepted and reset."""
        if not self.config.timeout_lame_duck:
            return
        await asyncio.sleep(self.config.timeout_lame_duck - _LAST_CALL_SECONDS)
        until = time.monotonic() + _LAST_CALL_SECONDS / 2
        with suppress(OSError, ValueError):  # Uvicorn has closed it first.
            while time.monotonic() < until:
                if not select.select(listeners, [], [], 0)[0]:
                    break
                await asyncio.sleep(0)  # Closing would reset the connections in the backlog.
        for server in self.servers:
            server.close()
