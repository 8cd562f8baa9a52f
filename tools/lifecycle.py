"""A call's transitions, each with the events that tell of it."""

from datetime import timedelta
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.log import Log
from conversations.models import TurnState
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
    log.conversation.missing_results += len(calls)
    for call in calls:
        call.answered_as = ""
        log.batch.insert(call)
        _enter(log, call, CallState(call.state))


def move(log: Log, call: ToolCall, state: CallState, **changes: Any) -> None:
    """The call must have been read through the log, which holds only while nothing else moves."""
    answered = bool(call.answered_as)
    log.batch.change(call, **{"due_at": None, **changes})
    _enter(log, call, state)
    if answered and state not in IN_FLIGHT:
        _report_late_outcome(log, call)


def close(log: Log, call: ToolCall, state: CallState, error: ToolError, **changes: Any) -> None:
    move(log, call, state, error=error.as_json(), **changes)


def unanswered(log: Log) -> list[ToolCall]:
    """The calls that the live turn is waiting for."""
    if not log.conversation.missing_results:
        return []
    calls = log.select(ToolCall, answered_as="", order_by="position")
    return [call for call in calls if not call.answered_as]


def resume_if_answered(log: Log) -> None:
    conversation = log.conversation
    if conversation.turn_state == TurnState.WAITING and not conversation.missing_results:
        log.move_turn(TurnState.RUNNING)


def abandon_calls(log: Log, reason: str) -> None:
    """Give every open call its result now. One that is running cannot be taken back."""
    for call in unanswered(log):
        if call.state == CallState.RUNNING:
            _answer(log, call)
        else:
            close(log, call, CallState.CANCELLED, ToolError(Code.CANCELLED, reason))


def _enter(log: Log, call: ToolCall, state: CallState) -> None:
    log.batch.change(call, state=state)
    if state == CallState.QUEUED:
        now = timezone.now()
        log.batch.change(call, queued_at=now, due_at=now + RESEND_AFTER)
        log.after_commit.append(lambda: dispatch(call))
    elif state not in IN_FLIGHT and not call.answered_as:
        _answer(log, call)
    _announce(log, call)


def _answer(log: Log, call: ToolCall) -> None:
    log.batch.change(call, answered_as=call.state)
    log.conversation.missing_results -= 1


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
