"""What is timed: every console route that answers a GET, then filters and the API."""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.urls import URLResolver, get_resolver
from django.utils import timezone

from benchmarks.console.history import RARE_CODE
from benchmarks.console.seed import ADMIN
from insights.calls.search import Cursor
from tools.models import ToolCall
from tools.models.calls import WITH_ERROR

_BUSIEST = "shop_order_get"
_FILTERS = [
    f"tool_name={_BUSIEST}",
    "tool_name=<rare_tool>",
    "tool_name=nothing",
    f"tool_name={_BUSIEST}&input_args=R-1000007",
    f"tool_name={_BUSIEST}&is_valid=false&last=168h",
    "state=failed&state=blocked",
    "state=unknown",
    "state=running",
    "error_code=NOT_FOUND",
    f"error_code={RARE_CODE}",
    "has_error=true&result=nowhere",
    "check=has_provenance",
    "origin=operator",
    "input_args=R-1000007",
    "result=nowhere",
    "result_truncated=true",
    "min_retries=1",
    "min_ms=2000",
    "min_score=0.9999",
    "has_card=true&card=rejected",
    "has_card=true&input_args=nowhere",
    "has_effect=true",
    f"approved_by={ADMIN}",
    "approved_by=person7",
    "customer=person7",
    "scene=<scene_name>",
    "tool_version=2",
    "conversation=<conversation_id>",
    "trace_id=<call_id>",
    "until=<long_ago>",
    "after=<halfway>",
    "order=slowest",
    f"order=slowest&tool_name={_BUSIEST}",
]
_OTHERS = [
    "/console/?period=24h",
    "/console/?period=90d",
    "/console/?first=<long_ago>&sort=p95",
    f"/console/?period=90d&tool={_BUSIEST}",
    "/console/turns/?ended=failed",
    "/console/turns/?customer=person7",
    "/console/turns/<conversation_id>/<turn_id>/?step=call-<call_id>",
    "/api/v1/calls/",
    f"/api/v1/calls/?error_code={RARE_CODE}",
    "/api/v1/calls/?conversation=<conversation_id>",
    "/metrics",
]


def pages() -> Iterator[tuple[str, str | None]]:
    """Each page's pattern, and its address unless the seeded data has no row for it."""
    values = _values()
    routes = [
        r for r in _routes(get_resolver().url_patterns) if r.startswith(("/console", "/staff"))
    ]
    for pattern in [*routes, *(f"/console/traces/?{query}" for query in _FILTERS), *_OTHERS]:
        try:
            yield pattern, re.sub(r"<(\w+)>", lambda match: str(values[match[1]]), pattern)
        except KeyError:
            yield pattern, None


def _routes(patterns: list[Any], prefix: str = "/") -> Iterator[str]:
    for pattern in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from _routes(pattern.url_patterns, route)
        else:
            yield route


def _values() -> dict[str, object]:
    calls = ToolCall.objects.order_by("-created_at")
    # The same kind on both sites, so that their queries compare: a fourth turn that went well.
    shortened = calls.filter(result_truncated=True, message_position=10)[:50]
    call = next(
        each
        for each in shortened
        if not calls.filter(WITH_ERROR, conversation=each.conversation_id, turn_id=each.turn_id)
    )
    now = timezone.now()
    return {
        "call_id": call.id,
        "conversation_id": call.conversation_id,
        "turn_id": call.turn_id,
        "tool_name": _BUSIEST,
        "person_id": call.conversation.owner_id,
        "version_number": 1,
        "model_slot": "main",
        "scene_name": "shop_invoice",
        "rare_tool": calls.order_by("-tool_name")[0].tool_name,
        "long_ago": (now - timedelta(days=80)).date(),
        "halfway": Cursor(now - timedelta(days=45), call.id),
    }
