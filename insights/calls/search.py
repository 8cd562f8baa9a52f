"""Paging through the calls that match a filter, at a bounded cost for each step.

Most filters have no index, since every index is paid for on every turn. So a step follows the
narrowest index that the filter allows, for at most `REACH` calls, and says where to go on from. A
rare value takes more steps, never a slower one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.errors import Refusal
from insights.calls.filters import CallFilter, condition
from tools.models import CallState, ToolCall
from tools.models.calls import SLOW_MS, UNUSUAL, WITH_CARD, WITH_EFFECT, WITH_ERROR

REACH = 10_000
PEOPLE = ("decided_by", "proposed_by", "approved_by")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_ALWAYS_WITH_ERROR = {CallState.BLOCKED, CallState.FAILED, CallState.CANCELLED}
_ALWAYS_WITH_ERROR |= {CallState.REJECTED, CallState.EXPIRED}


@dataclass(frozen=True)
class Cursor:
    """The place after a row, in a list that runs from the latest to the earliest."""

    at: datetime
    id: UUID

    def __str__(self) -> str:
        return f"{(self.at - _EPOCH) // _MICROSECOND}.{self.id.hex}"

    @classmethod
    def parse(cls, text: str) -> "Cursor | None":
        time, _dot, key = text.partition(".")
        try:
            return cls(_EPOCH + int(time) * _MICROSECOND, UUID(key)) if text else None
        except (OverflowError, ValueError):
            message = _("`after` must be the value that the previous page gave.")
            raise Refusal("invalid_request", message) from None

    def beyond(self, column: str) -> Q:
        # The first term alone is what an index can start from.
        earlier = Q(**{f"{column}__lt": self.at}) | Q(id__lt=self.id)
        return Q(**{f"{column}__lte": self.at}) & earlier


@dataclass(frozen=True)
class Found:
    calls: list[ToolCall]
    next: Cursor | None
    """None when there is nothing further back. With it, `calls` may be short or even empty."""


def latest(filters: CallFilter, after: Cursor | None, count: int) -> Found:
    within, edge = _within_reach(filters, after)
    calls = list(within.order_by("-created_at", "-id")[: count + 1])
    if len(calls) > count:
        return Found(calls[:count], Cursor(calls[count - 1].created_at, calls[count - 1].id))
    return Found(calls, edge)


def slowest(filters: CallFilter, count: int) -> Found:
    """Among the latest calls only: `next` is how far back those go, if there are earlier ones."""
    within, edge = _within_reach(filters, None)
    timed = within.filter(execution_ms__isnull=False)
    return Found(list(timed.order_by("-execution_ms", "-id")[:count]), edge)


def full_page(filters: CallFilter, after: Cursor | None, count: int) -> Found:
    """Takes as many steps as it must."""
    found = latest(filters, after, count)
    while found.next and len(found.calls) < count:
        more = latest(filters, found.next, count - len(found.calls))
        found = Found(found.calls + more.calls, more.next)
    return found


def batches(filters: CallFilter, count: int) -> Iterator[list[ToolCall]]:
    found = latest(filters, None, count)
    yield found.calls
    while found.next:
        found = latest(filters, found.next, count)
        yield found.calls


def _within_reach(
    filters: CallFilter, after: Cursor | None
) -> tuple[QuerySet[ToolCall], Cursor | None]:
    chosen = filters.chosen
    period = [condition(key, chosen[key]) for key in ("last", "since", "until") if key in chosen]
    indexed = Q(_narrowest_index(chosen), *period)
    times = ToolCall.objects.filter(indexed).order_by("-created_at")
    calls = filters.calls().filter(indexed).select_related(*PEOPLE)
    if after:
        times = times.filter(created_at__lt=after.at)
        calls = calls.filter(after.beyond("created_at"))
    edge = next(iter(times.values_list("created_at", flat=True)[REACH : REACH + 1]), None)
    if edge is None:
        return calls, None
    return calls.filter(created_at__gte=edge), Cursor(edge, UUID(int=0))


def _narrowest_index(chosen: dict[str, Any]) -> Q:
    """A condition that has an index, and that every match meets."""
    for name in ("trace_id", "conversation", "customer"):
        if name in chosen:
            return condition(name, chosen[name])
    states = chosen.get("state", [])
    if chosen.get("has_effect"):
        return WITH_EFFECT
    if states in ([CallState.UNKNOWN], [CallState.AWAITING_STAFF]):
        return Q(state=states[0])
    if "error_code" in chosen:
        return WITH_ERROR & condition("error_code", chosen["error_code"])
    if "tool_name" in chosen:
        return condition("tool_name", chosen["tool_name"])
    blocked = chosen.get("is_valid") is False or "check" in chosen
    if blocked or chosen.get("has_error") or (states and set(states) <= _ALWAYS_WITH_ERROR):
        return WITH_ERROR
    rare = ("result_truncated", "min_retries", "retry_count")
    if any(map(chosen.get, rare)) or chosen.get("min_ms", 0) >= SLOW_MS:
        return UNUSUAL
    decided = any(map(chosen.get, ("has_card", "card", "decided_by")))
    return WITH_CARD if decided or states == [CallState.AWAITING_USER] else Q()
