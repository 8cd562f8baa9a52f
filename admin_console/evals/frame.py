"""What the evals pages have in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_http_methods

from admin_console.pages.frame import console_page

View = Callable[..., HttpResponse]

PAGE_SIZE = 50
form_page = require_http_methods(["GET", "HEAD", "POST"])


def signs_in_first(view: View) -> View:
    """Not when htmx asks, which would swap the sign-in page in."""

    @wraps(view)
    def either(request: HttpRequest, **named: Any) -> HttpResponse:
        chosen = view if request.headers.get("HX-Request") else login_required(view)
        return chosen(request, **named)

    return either


def page(request: HttpRequest, name: str, context: dict[str, Any]) -> HttpResponse:
    status = 400 if getattr(context.get("form"), "errors", None) else 200
    return console_page(request, f"console/evals/{name}.html", "evals:cases", context, status)


def posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None
