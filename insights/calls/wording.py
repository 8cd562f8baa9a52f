"""The trace's codes in plain words."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from conversations.models import TurnState
from tools.models import CallState, Effect
from tools.specs import Permission

STATES: dict[str, Any] = {
    CallState.SUCCEEDED: _("Succeeded"),
    CallState.FAILED: _("Failed"),
    CallState.BLOCKED: _("Blocked"),
    CallState.UNKNOWN: _("Outcome unknown"),
    CallState.AWAITING_USER: _("Awaiting the customer"),
    CallState.AWAITING_STAFF: _("Awaiting an approver"),
    CallState.QUEUED: _("Queued"),
    CallState.RUNNING: _("Running"),
    CallState.REJECTED: _("Rejected"),
    CallState.EXPIRED: _("Expired"),
    CallState.CANCELLED: _("Cancelled"),
}
TURN_STATES: dict[str, Any] = {
    TurnState.DONE: _("Answered"),
    TurnState.FAILED: _("Failed"),
    TurnState.HANDED_OFF: _("Handed to a person"),
    TurnState.STOPPED: _("Stopped"),
    TurnState.RUNNING: _("Running"),
    TurnState.WAITING: _("Waiting"),
}
PERMISSIONS: dict[str, Any] = {
    Permission.READONLY: _("Runs at once"),
    Permission.USER_CONFIRM: _("The customer confirms"),
    Permission.ADMIN: _("The customer, then an approver"),
}
ORIGINS: dict[str, Any] = {
    "customer": _("The customer typed it"),
    "operator": _("An operator typed it"),
    "result": _("A tool returned it"),
    "schema": _("It is in the tool's schema"),
    "server": _("The server supplied it"),
    "none": _("No source: the model made it up"),
}
EFFECTS: dict[str, Any] = {
    Effect.DATABASE: _("This tool claims not to write, but it was seen writing to a database."),
    Effect.HTTP: _("This tool claims not to write, but it was seen sending a non-GET request."),
}
# For each check: what passing it means, and what failing it means.
CHECKS: dict[str, tuple[Any, Any]] = {
    "known": (_("The tool exists"), _("There is no such tool")),
    "allowed": (_("This user may use it"), _("This user may not use it")),
    "switched_on": (_("It is switched on"), _("It is switched off")),
    "breaker_closed": (_("Its service is up"), _("Its service is down")),
    "parses": (_("The arguments are JSON"), _("The arguments are not JSON")),
    "fits_schema": (_("They fit the schema"), _("The arguments do not fit the schema")),
    "has_provenance": (_("No identifier is unaccounted for"), _("An identifier has no source")),
    "hooks_allow": (_("No hook objects"), _("A hook refused it")),
    "validators_allow": (_("No validator objects"), _("A validator refused it")),
    "workflow_allows": (_("No workflow objects"), _("Its workflow is not at this step")),
    "in_order": (_("No tool must come first"), _("Another tool must come first")),
    "level_rules": (_("The level-raising rules were applied"), _("A level rule refused it")),
    "not_repeated": (_("It is no needless repeat"), _("It repeats an earlier call")),
    "not_unsettled": (_("No earlier attempt is in doubt"), _("An earlier attempt is in doubt")),
}
# Reasons for a block that lie outside the gate's list.
OTHER_BLOCKS: dict[str, Any] = {
    "complete": _("The model's reply was cut off"),
    "structured": _("The call came as plain text"),
    "handoff": _("A person was taking over"),
    "details": _("Its card or lock could not be prepared"),
    "gate": _("The checks could not be completed"),
}
BLOCKS: dict[str, Any] = {name: failed for name, (_passed, failed) in CHECKS.items()} | OTHER_BLOCKS

_LEVELS: dict[str, str] = {
    **dict.fromkeys((CallState.SUCCEEDED, TurnState.DONE), "good"),
    **dict.fromkeys((CallState.FAILED, CallState.BLOCKED), "error"),
    **dict.fromkeys((CallState.UNKNOWN, CallState.EXPIRED, TurnState.HANDED_OFF), "warning"),
}


def level_of(state: str) -> str:
    """`good`, `warning`, `error` or nothing, for a call's state or a turn's."""
    return _LEVELS.get(state, "")
