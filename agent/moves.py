"""The loop's own moves. The model calls them like tools, but they need no worker."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from agent.lease import Lease
from tools import shaping
from tools.arguments import parse_arguments
from tools.errors import Code, ToolError
from tools.models import CallState, StoredResult, ToolCall
from tools.results import result_id
from tools.schema import find_problems, make_validator

_READ_RESULT: dict[str, Any] = {
    "name": "read_result",
    "description": "Read more of a truncated result, without running its tool again.",
    "parameters": {
        "type": "object",
        "properties": {
            "result_id": {"type": "string", "description": "From the truncated result."},
            "path": {"type": "string", "description": "A part, like items[3].text. Empty for all."},
            "offset": {"type": "integer", "minimum": 0, "description": "The last next_offset."},
        },
        "required": ["result_id"],
        "additionalProperties": False,
    },
}
ASK_FOR_PERSON = "ask_for_person"
_ASK_FOR_PERSON = {
    "name": ASK_FOR_PERSON,
    "description": "Hand the conversation to a member of staff. Only when the customer wants a "
    "person, or needs something done that no tool can do.",
    "parameters": {"type": "object", "properties": {}},
}
_read_result_validator = make_validator(_READ_RESULT["parameters"])


def offered_moves(lease: Lease) -> list[dict[str, Any]]:
    """They go after the tools, so that the cached beginning of the list stays as it is."""
    anything_cut = any(call.result_truncated for call in lease.history.all_calls)
    return [_ASK_FOR_PERSON, *([_READ_RESULT] if anything_cut else [])]


def _read_result(lease: Lease, call: ToolCall) -> ToolCall:
    arguments = parse_arguments(call.arguments_text)
    if problems := find_problems(_read_result_validator, arguments):
        raise ToolError(Code.INVALID_ARGUMENTS, "; ".join(problems))
    # Only this conversation's own results can be named.
    cut = {result_id(past): past for past in lease.history.all_calls if past.result_truncated}
    source = cut.get(arguments["result_id"])
    stored = StoredResult.objects.filter(call=source).first() if source else None
    if source is None or stored is None:
        raise ToolError(Code.INVALID_ARGUMENTS, f"result_id must be one of {list(cut)}.")
    tool = lease.catalog.tools.get(source.tool_name)
    call.result = shaping.read_part(
        stored.text,
        path=arguments.get("path", ""),
        offset=int(arguments.get("offset", 0)),
        budget=tool.result_chars if tool else settings.RESULT_CHARS,
    )
    call.arguments, call.state, call.label = arguments, CallState.SUCCEEDED, _("Reading further")
    # The part vouches for no more than the whole does.
    call.vouches, call.gate = source.vouches, {"passed": [], "echoes": source.arguments}
    return call


def _ask_for_person(lease: Lease, call: ToolCall) -> ToolCall:
    call.state, call.label = CallState.SUCCEEDED, _("Asking our team")
    call.result, call.vouches = "The conversation was handed to staff.", False
    return call


MOVES: dict[str, Callable[[Lease, ToolCall], ToolCall]] = {
    "read_result": _read_result,
    ASK_FOR_PERSON: _ask_for_person,
}
