"""Django's views behind ASGI, at the cost of one thread hop.

The stock handler starts a thread, and so a database connection, for each request, and hops
between threads twice for each middleware.
"""

import asyncio
import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.base import BaseHandler
from django.http import HttpResponse, JsonResponse
from django.utils.translation import gettext as _

from storage.threads import with_connection

MAX_BODY_BYTES = 1024 * 1024


class Views(BaseHandler):
    def __init__(self) -> None:
        self.load_middleware()
        # Apart from the turns' threads, so that hashing passwords cannot hold up a stream.
        self._threads = ThreadPoolExecutor(8, thread_name_prefix="view")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        body, more = bytearray(), True
        while more and len(body) <= MAX_BODY_BYTES:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body += message.get("body", b"")
            more = message.get("more_body", False)
        response = await self._in_thread(self._respond, scope, body)
        cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
        length = [] if response.streaming else [("Content-Length", str(len(response.content)))]
        fields = [*response.items(), *cookies, *length]
        headers = [(name.encode(), value.encode("latin-1")) for name, value in fields]
        await send(
            {"type": "http.response.start", "status": response.status_code, "headers": headers}
        )
        if response.streaming:
            await self._stream(response, receive, send)
        else:
            await send({"type": "http.response.body", "body": response.content})

    async def _stream(self, response: Any, receive: Any, send: Any) -> None:
        """Each part is made on any free thread, and only once the client has taken the last.

        So the iterator must not keep a cursor or a transaction from one part to the next. If it
        raises, the connection is dropped, which tells the client that the body is incomplete.
        """
        parts, gone = iter(response), asyncio.ensure_future(receive())
        try:
            while (
                not gone.done() and (part := await self._in_thread(next, parts, None)) is not None
            ):
                await send({"type": "http.response.body", "body": part, "more_body": True})
            await send({"type": "http.response.body"})
        finally:
            gone.cancel()

    async def _in_thread(self, work: Callable[..., Any], *arguments: Any) -> Any:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, with_connection, work, *arguments)

    def _respond(self, scope: Any, body: bytearray) -> Any:
        if len(body) > MAX_BODY_BYTES:
            return _refuse("too_large", _("A request may be at most 1 MiB."), 413)
        try:
            request = ASGIRequest(scope, io.BytesIO(body))
        except (UnicodeDecodeError, ValueError):
            return _refuse("invalid_request", _("The request could not be read."), 400)
        return self.get_response(request)


def _refuse(code: str, message: str, status: int) -> HttpResponse:
    return JsonResponse({"code": code, "message": message}, status=status)
