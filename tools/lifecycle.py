"""A call's transitions, each under its conversation's lock and with the events that tell of it."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.log import Log
from conversations.models import TurnState
from storage import rows
from tools.dispatch import dispatch
from tools.errors import Code, ToolError
from tools.models import CallState, ToolCall
from tools.results import outcome_text

# A task that no worker has claimed by then is sent again.
RESEND_AFTER = timedelta(seconds=4)
# The turn waits for a call in these states. Any other state is the call's result.
IN_FLIGHT = (CallState.AWAITING_USER, CallState.QUEUED, CallState.RUNNING)


def add_calls(log: Log, calls: list[ToolCall]) -> None:
    """Store the calls of one reply, each in the state that the gate gave it."""
    for call in calls:
        for name, value in _on_entering(call, CallState(call.state)).items():
            setattr(call, name, value)
        _announce(log, call)
    rows.insert(calls)


def move(log: Log, call: ToolCall, state: CallState, **changes: Any) -> bool:
    """Move a call on from the state in which it was read. False if it has left that state."""
    answered = bool(call.answered_as)
    changes = {"due_at": None, **_on_entering(call, state), **changes}
    if not rows.change(call, {"state": call.state}, state=state, **changes):
        return False
    _announce(log, call)
    if answered and state not in IN_FLIGHT:
        _report_late_outcome(log, call)
    return True


def close(log: Log, call: ToolCall, state: CallState, error: ToolError, **changes: Any) -> bool:
    return move(log, call, state, error=error.as_json(), **changes)


def unanswered(log: Log) -> list[ToolCall]:
    """The calls that the live turn is waiting for."""
    if log.conversation.turn_state != TurnState.WAITING:
        return []
    conversation_id = log.conversation.id
    return rows.select(
        ToolCall, conversation_id=conversation_id, answered_as="", order_by="position"
    )


def resume_if_answered(log: Log) -> None:
    if log.conversation.turn_state == TurnState.WAITING and not unanswered(log):
        log.move_turn(TurnState.RUNNING)


def abandon_calls(log: Log, reason: str) -> None:
    """Give every open call its result now. One that is running cannot be taken back."""
    for call in unanswered(log):
        if call.state == CallState.RUNNING:
            rows.change(call, {}, answered_as=CallState.RUNNING)
        else:
            close(log, call, CallState.CANCELLED, ToolError(Code.CANCELLED, reason))


def _on_entering(call: ToolCall, state: CallState) -> dict[str, Any]:
    if state == CallState.QUEUED:
        now = timezone.now()
        transaction.on_commit(lambda: dispatch(call), robust=True)
        return {"queued_at": now, "due_at": now + RESEND_AFTER}
    if state not in IN_FLIGHT and not call.answered_as:
        return {"answered_as": state}
    return {}


def _announce(log: Log, call: ToolCall) -> None:
    log.emit("call", id=str(call.id), label=call.label, state=call.state)
    if call.card:
        log.emit("card", id=str(call.id), state=call.state, **call.card, status=_status(call))


def _status(call: ToolCall) -> str:
    """A card's state in words. It comes from the stored outcome, whatever the model says."""
    return {
        CallState.AWAITING_USER: _("Needs your confirmation"),
        CallState.AWAITING_STAFF: _("Waiting for staff approval"),
        CallState.QUEUED: _("Confirmed, starting"),
        CallState.RUNNING: _("In progress"),
        CallState.SUCCEEDED: _("Done"),
        CallState.FAILED: _("Not done: it failed"),
        CallState.UNKNOWN: _("Being checked: we cannot tell yet whether it went through"),
        CallState.REJECTED: _("Not done: rejected"),
        CallState.EXPIRED: _("Not done: expired"),
        CallState.CANCELLED: _("Not done: cancelled"),
    }[CallState(call.state)]


def _report_late_outcome(log: Log, call: ToolCall) -> None:
    if call.card:
        log.notify(
            _("%(action)s. %(status)s.") % {"action": call.card["title"], "status": _status(call)}
        )
        log.tell_model(
            f"The earlier call to {call.tool_name} with {call.arguments_text} is now "
            f"{call.state}: {outcome_text(call, call.state)}"
        )
