"""A call, worded and laid out for the staff's templates."""

import json
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tools.models import CallState, ToolCall
from tools.traces import trace_of

_STATES: dict[str, tuple[str, str]] = {
    CallState.BLOCKED: (gettext_noop("Blocked"), "danger"),
    CallState.AWAITING_USER: (gettext_noop("Waiting for the customer"), "accent"),
    CallState.AWAITING_STAFF: (gettext_noop("Waiting for approval"), "warning"),
    CallState.QUEUED: (gettext_noop("Starting"), "accent"),
    CallState.RUNNING: (gettext_noop("Running"), "accent"),
    CallState.SUCCEEDED: (gettext_noop("Done"), "success"),
    CallState.FAILED: (gettext_noop("Failed"), "danger"),
    CallState.UNKNOWN: (gettext_noop("Outcome unknown"), "warning"),
    CallState.REJECTED: (gettext_noop("Rejected"), ""),
    CallState.EXPIRED: (gettext_noop("Expired"), ""),
    CallState.CANCELLED: (gettext_noop("Cancelled"), ""),
}


def shown_call(call: ToolCall) -> dict[str, Any]:
    trace = trace_of(call)
    status, tone = _STATES[call.state]
    return trace | {
        "status": _(status),
        "tone": tone,
        "card": call.card,
        "label": call.label,
        "arguments": _indented(trace["input_args"]),
        "result": _indented(trace["result"]),
        "edits": _indented(trace["edits"]),
    }


def _indented(value: Any) -> str:
    if isinstance(value, str):
        # A result is text, which may or may not hold JSON.
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, indent=2, ensure_ascii=False)
