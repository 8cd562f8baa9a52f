"""What the evals pages have in common."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from admin_console.pages.frame import console_page

PAGE_SIZE = 50


def page(request: HttpRequest, name: str, context: dict[str, Any]) -> HttpResponse:
    status = 400 if getattr(context.get("form"), "errors", None) else 200
    return console_page(request, f"console/evals/{name}.html", "evals:cases", context, status)


def posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None
