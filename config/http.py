"""Django's views behind ASGI, at the cost of one thread hop.

The stock handler starts a thread, and so a database connection, for each request, and hops
between threads twice for each middleware.
"""

import asyncio
import io
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.base import BaseHandler
from django.db import Error
from django.http import HttpResponse, JsonResponse
from django.utils.translation import gettext as _

from accounts.roles import Role
from accounts.sessions import SessionStore
from storage.pool import Pool
from storage.threads import with_connection

MAX_BODY_BYTES = 2**20
MAX_UPLOAD_BYTES = 21 * 2**20


class Views(BaseHandler):
    def __init__(self) -> None:
        self.load_middleware()
        # Apart from the turns' threads, so that hashing passwords cannot hold up a stream.
        self._threads = Pool(8, "view")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        body, more, limit = bytearray(), True, MAX_BODY_BYTES
        while more and len(body) <= limit:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body += message.get("body", b"")
            more = message.get("more_body", False)
            if len(body) > limit == MAX_BODY_BYTES and await self._in_thread(_may_upload, scope):
                limit = MAX_UPLOAD_BYTES
        response = await self._in_thread(self._respond, scope, body, limit)
        cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
        if not response.streaming:
            response["Content-Length"] = len(response.content)
        fields = [*response.items(), *cookies]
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
        return await self._threads.run(partial(with_connection, work, *arguments))

    def _respond(self, scope: Any, body: bytearray, limit: int) -> Any:
        if len(body) > limit:
            message = _("A request may be at most %(size)s MiB.") % {"size": limit // 2**20}
            return _refuse("too_large", message, 413)
        try:
            request = ASGIRequest(scope, io.BytesIO(body))
        except (UnicodeDecodeError, ValueError):
            return _refuse("invalid_request", _("The request could not be read."), 400)
        with closing(request):  # Deletes the temporary files of an upload.
            return self.get_response(request)


def _may_upload(scope: Any) -> bool:
    """Only an admin's form in the console, so that a stranger cannot have that much buffered."""
    try:
        request = ASGIRequest(scope, io.BytesIO())
        if (
            not request.path.startswith("/console/")
            or request.content_type != "multipart/form-data"
        ):
            return False
        request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
        return getattr(get_user(request), "role", None) == Role.ADMIN
    except (Error, ValueError):
        return False


def _refuse(code: str, message: str, status: int) -> HttpResponse:
    return JsonResponse({"code": code, "message": message}, status=status)
