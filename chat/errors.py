"""Every error in one shape: `{"code", "message"}` from the API, and a page elsewhere."""

import logging
from collections.abc import Callable

from django.core.exceptions import DisallowedHost
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from accounts.errors import Forbidden, NotFound, Refusal, TooMany, Unavailable

logger = logging.getLogger(__name__)


class RefusalMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        refusal = as_refusal(error)
        return respond(request, refusal) if refusal else None


def as_refusal(error: Exception) -> Refusal | None:
    if isinstance(error, InterfaceError | OperationalError):
        logger.warning("A request was refused, as the database is out of reach: %s", error)
        return Unavailable("unavailable", _("The service is unavailable. Please try again."))
    return error if isinstance(error, Refusal) else None


def respond(request: HttpRequest, refusal: Refusal, status: int | None = None) -> HttpResponse:
    status = status or refusal.status
    body = {"code": refusal.code, "message": refusal.message}
    headers = {"Retry-After": str(refusal.retry_after)} if isinstance(refusal, TooMany) else None
    if request.path.startswith("/api/"):
        return JsonResponse(body, status=status, headers=headers)
    # Rendered without the request, whose user may be the very thing that cannot be loaded.
    page = render_to_string("error.html", {**body, "status": status})
    return HttpResponse(page, status=status, headers=headers)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        message = _("This site does not answer to that address. Its owner can set HANDRAIL_URL.")
        return respond(request, Refusal("unknown_host", message))
    return respond(request, Refusal("invalid_request", _("The request could not be read.")))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return respond(request, NotFound("not_found", _("There is nothing at this address.")))


def server_error(request: HttpRequest) -> HttpResponse:
    return respond(request, Refusal("internal_error", _("Something went wrong on our side.")), 500)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = _("The form could not be verified. Go back, reload the page and try again.")
    return respond(request, Forbidden("csrf_failed", message))
