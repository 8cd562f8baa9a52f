"""Who is behind a WebSocket."""

import io
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import get_user
from django.core.exceptions import DisallowedHost
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest
from django.utils.translation import gettext as _

from accounts.errors import Forbidden, Unauthenticated
from accounts.models import User
from accounts.sessions import SessionStore
from chat.bearers import bearer_secret, user_for_bearer

# A browser cannot set a socket's headers, and an address ends up in logs. So the widget offers two
# subprotocols: this one, and its secret after `bearer.`.
SUBPROTOCOL = "handrail"


def handshake(scope: Any) -> ASGIRequest:
    """The opening request, as Django would see it."""
    return ASGIRequest({**scope, "method": "GET"}, io.BytesIO())


def offered_secret(request: ASGIRequest) -> str | None:
    for offered in request.scope.get("subprotocols") or ():
        if offered.startswith("bearer."):
            return str(offered.removeprefix("bearer."))
    return None


def authenticate(request: ASGIRequest) -> User:
    # A browser sends its cookies from any site, and always says which. Programs send no Origin.
    if not is_own_origin(request, if_unsaid=True):
        raise Forbidden("wrong_origin", _("This site may not open the chat."))
    secret = offered_secret(request)
    if secret is not None or (secret := bearer_secret(request)) is not None:
        user: Any = user_for_bearer(secret)
    else:
        key = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
        request.session = SessionStore(key)
        user = get_user(request)
    if not isinstance(user, User):
        raise Unauthenticated("not_authenticated", _("Please sign in."))
    return user


def is_own_origin(request: HttpRequest, *, if_unsaid: bool = False) -> bool:
    try:
        host = request.get_host().lower()
        if (origin := request.META.get("HTTP_ORIGIN")) is None:
            return if_unsaid
        return origin in settings.CSRF_TRUSTED_ORIGINS or urlsplit(origin).netloc == host
    except (DisallowedHost, ValueError):
        return False
