"""Deciding a card. A click is the only thing that moves a sensitive call towards a worker."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.errors import Conflict, NotFound, Refusal
from accounts.models import User
from conversations.log import Log, apply
from conversations.reading import may_see, require_access
from storage import rows
from tools import lifecycle
from tools.errors import Code, ToolError
from tools.models import CallState, ToolCall
from tools.specs import Permission


class Decision(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"


def get_card(*, call_id: UUID, actor: User) -> ToolCall:
    call = rows.first(ToolCall, related=("conversation",), id=call_id, card__ne=None)
    if call is None or not may_see(conversation=call.conversation, actor=actor):
        raise NotFound("not_found", _("There is no such card."))
    return call


def decide(
    *, call: ToolCall, actor: User, decision: Decision, edits: Mapping[str, Any] | None = None
) -> ToolCall:
    require_access(conversation=call.conversation, actor=actor, as_owner=True)

    def change(log: Log) -> ToolCall:
        current = log.refresh(call)
        if current.state == CallState.AWAITING_STAFF and decision is Decision.REJECT:
            error = ToolError(Code.CANCELLED, "The customer withdrew the request.")
            lifecycle.close(log, current, CallState.CANCELLED, error)
        elif not _is_open(current):
            raise Conflict("card_closed", _("This card is no longer open."))
        elif decision is Decision.REJECT:
            error = ToolError(Code.REJECTED, "The customer rejected this, so it was not done.")
            lifecycle.close(log, current, CallState.REJECTED, error, decided_by_id=actor.pk)
        else:
            _confirm(log, current, actor, edits or {})
        lifecycle.carry_on(log)
        return current

    return apply(call.conversation, change)


def expire(log: Log, call: ToolCall) -> None:
    error = ToolError(Code.EXPIRED, "The customer did not confirm in time, so it was not done.")
    lifecycle.close(log, call, CallState.EXPIRED, error)


def _is_open(call: ToolCall) -> bool:
    """An expired card is closed even before the sweep has come to it."""
    in_time = call.due_at is not None and call.due_at > timezone.now()
    return call.state == CallState.AWAITING_USER and in_time


def _confirm(log: Log, call: ToolCall, actor: User, edits: Mapping[str, Any]) -> None:
    if edits:
        message = _("These fields cannot be changed: %(names)s.")
        raise Refusal("not_editable", message % {"names": ", ".join(edits)[:200]})
    needs_staff = call.permission == Permission.ADMIN
    state = CallState.AWAITING_STAFF if needs_staff else CallState.QUEUED
    lifecycle.move(log, call, state, decided_by_id=actor.pk)
