"""Deciding a card. A click is the only thing that moves a sensitive call towards a worker."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.errors import Conflict, NotFound, Refusal
from accounts.models import User
from conversations.log import Log, locked
from conversations.models import Conversation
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
    call = rows.first(ToolCall, id=call_id, card__ne=None)
    conversation = call and rows.first(Conversation, id=call.conversation_id)
    if not call or not conversation or not may_see(conversation=conversation, actor=actor):
        raise NotFound("not_found", _("There is no such card."))
    return call


def decide(
    *, call: ToolCall, actor: User, decision: Decision, edits: Mapping[str, Any] | None = None
) -> ToolCall:
    with locked(call.conversation_id) as log:
        require_access(conversation=log.conversation, actor=actor, as_owner=True)
        call = rows.select(ToolCall, id=call.id)[0]
        if _is_overdue(call):
            expire(log, call)
        decided = _apply(log, call, actor, decision, edits or {})
        lifecycle.resume_if_answered(log)
    if not decided:  # Raised outside the transaction, so that an expiry is kept.
        raise Conflict("card_closed", _("This card is no longer open."))
    return call


def expire(log: Log, call: ToolCall) -> None:
    error = ToolError(Code.EXPIRED, "The customer did not confirm in time, so it was not done.")
    lifecycle.close(log, call, CallState.EXPIRED, error)


def _is_overdue(call: ToolCall) -> bool:
    waiting = call.state == CallState.AWAITING_USER
    return waiting and call.due_at is not None and call.due_at <= timezone.now()


def _apply(
    log: Log, call: ToolCall, actor: User, decision: Decision, edits: Mapping[str, Any]
) -> bool:
    if call.state == CallState.AWAITING_STAFF and decision is Decision.REJECT:
        error = ToolError(Code.CANCELLED, "The customer withdrew the request.")
        return lifecycle.close(log, call, CallState.CANCELLED, error)
    if call.state != CallState.AWAITING_USER:
        return False
    if decision is Decision.REJECT:
        error = ToolError(Code.REJECTED, "The customer rejected this action, so it was not done.")
        return lifecycle.close(log, call, CallState.REJECTED, error, decided_by_id=actor.pk)
    if edits:
        message = _("These fields cannot be changed: %(names)s.")
        raise Refusal("not_editable", message % {"names": ", ".join(edits)[:200]})
    needs_staff = call.permission == Permission.ADMIN
    state = CallState.AWAITING_STAFF if needs_staff else CallState.QUEUED
    return lifecycle.move(log, call, state, decided_by_id=actor.pk)
