"""The rows behind the two figures that are not about calls."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from admin_console.pages.frame import admin_member, console_page
from conversations.models import Handoff, Message
from insights.calls.filters import CallFilter, condition
from insights.calls.search import Cursor

_PAGE = 50


@require_safe
def handoffs(request: HttpRequest) -> HttpResponse:
    return _page(request, "handoffs", Handoff.objects.all(), "since", "until", "tool_name")


@require_safe
def model_calls(request: HttpRequest) -> HttpResponse:
    rounds = Message.objects.filter(trace__isnull=False, trace__contains='"model":')
    return _page(request, "model_calls", rounds, "since", "until")


def _page(request: HttpRequest, name: str, rows: QuerySet[Any], *filters: str) -> HttpResponse:
    admin_member(request)
    given = CallFilter(request.GET, besides=["after"]).chosen
    chosen = {key: given[key] for key in filters if key in given}
    rows = rows.filter(*(condition(key, value) for key, value in chosen.items()))
    if after := Cursor.parse(request.GET.get("after", "")):
        rows = rows.filter(after.beyond("created_at"))
    found = list(rows.prefetch_related("conversation").order_by("-created_at", "-id")[: _PAGE + 1])
    last = found[_PAGE - 1] if len(found) > _PAGE else None
    context = {"rows": found[:_PAGE], "next": last and str(Cursor(last.created_at, last.id))}
    template = f"console/dashboard/{name}.html"
    return console_page(request, template, "dashboard:overview", context | chosen)
