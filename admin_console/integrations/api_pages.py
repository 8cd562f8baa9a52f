"""The API's description, for programs and for people. It is public, as the source is."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from admin_console.integrations.openapi.outline import outline
from chat.open_view import open_view
from chat.widget.origins import own_origin


@open_view("GET")
def openapi(request: HttpRequest) -> HttpResponse:
    return JsonResponse(_document(request), json_dumps_params={"indent": 2, "ensure_ascii": False})


@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html", outline(_document(request)))


def _document(request: HttpRequest) -> dict[str, Any]:
    # Building its many pydantic models would slow every start, for a page that few people open.
    from admin_console.integrations.openapi.document import openapi_document

    return openapi_document(own_origin(request))
