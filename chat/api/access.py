"""Who is asking, and how a refusal is answered."""

from collections.abc import Iterable
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import User
from chat.bearers import bearer_secret, user_for_bearer


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        if (secret := bearer_secret(request._request)) is None:
            return None
        if (user := user_for_bearer(secret)) is None:
            raise exceptions.AuthenticationFailed(_("This API token is not valid."))
        return user, None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class CookieAuthentication(SessionAuthentication):
    def enforce_csrf(self, request: Request) -> None:
        # On Django's own request, or the check would parse and use up the body.
        super().enforce_csrf(request._request)  # type: ignore[arg-type]


class AlwaysJson(BaseContentNegotiation):
    """Views read their own bodies, and there is one kind of answer."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        [renderer] = renderers
        return renderer, renderer.media_type


def actor(request: Request) -> User:
    assert isinstance(request.user, User), "Every API view requires authentication."
    return request.user


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Put the framework's errors in our shape. Our own go on to `RefusalMiddleware`."""
    if not isinstance(error, exceptions.APIException):
        return None
    body = {"code": error.default_code, "message": str(error.detail)}
    headers = {"WWW-Authenticate": "Bearer"} if error.status_code == 401 else None
    return Response(body, error.status_code, headers=headers)
