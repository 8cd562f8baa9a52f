"""Who is behind a WebSocket."""

import io
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import get_user
from django.core.exceptions import DisallowedHost
from django.core.handlers.asgi import ASGIRequest
from django.utils.translation import gettext as _

from accounts.errors import Forbidden, Unauthenticated
from accounts.models import User
from accounts.tokens import user_for_header


def handshake(scope: Any) -> ASGIRequest:
    """The opening request, as Django would see it."""
    return ASGIRequest({**scope, "method": "GET"}, io.BytesIO())


def authenticate(request: ASGIRequest) -> User:
    _require_own_origin(request)
    header = request.META.get("HTTP_AUTHORIZATION", "")
    if header[:6].lower() == "bearer":
        user: Any = user_for_header(header)
    else:
        key = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
        user = get_user(request)
    if not isinstance(user, User):
        raise Unauthenticated("not_authenticated", _("Please sign in."))
    return user


def _require_own_origin(request: ASGIRequest) -> None:
    """A browser sends its cookies from any site, and always says which. Programs send no Origin."""
    origin = request.META.get("HTTP_ORIGIN")
    try:
        host = request.get_host().lower()
        if (
            origin is None
            or origin in settings.CSRF_TRUSTED_ORIGINS
            or urlsplit(origin).netloc == host
        ):
            return
    except (DisallowedHost, ValueError):
        pass
    raise Forbidden("wrong_origin", _("This site may not open the chat."))
