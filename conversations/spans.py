"""OpenTelemetry spans, one trace for each turn. They carry names, ids and counts, never text."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any
from uuid import UUID

from django.conf import settings

from conversations.models import Conversation, Message
from storage import rows

ENABLED: bool = settings.SENDS_SPANS
if ENABLED:  # The SDK takes a while to import.
    from conversations import span_export

Attributes = dict[str, Any]


def model_call(conversation: Conversation, model: str) -> AbstractContextManager[Attributes]:
    """Set `input_tokens` and `output_tokens` on what it yields."""
    if not ENABLED:
        return nullcontext({})
    attributes = _common("chat", conversation.id, conversation.turn_id)
    attributes |= {"gen_ai.request.model": model, "handrail.round": conversation.rounds + 1}
    return span_export.within_turn(f"chat {model}", conversation.turn_id, attributes)


def tool_run(
    conversation_id: UUID, turn_id: UUID | None, call_id: UUID, tool: str, attempt: int
) -> AbstractContextManager[object]:
    if not ENABLED:
        return nullcontext()
    attributes = _common("execute_tool", conversation_id, turn_id) | {"handrail.attempt": attempt}
    attributes |= {"gen_ai.tool.name": tool, "gen_ai.tool.call.id": str(call_id)}
    return span_export.within_turn(f"execute_tool {tool}", turn_id, attributes)


def turn_ended(conversation_id: UUID, turn_id: UUID | None, state: str) -> None:
    """The span over the whole turn. No one process saw all of that, so it is made afterwards."""
    assert turn_id
    attributes = _common("invoke_agent", conversation_id, turn_id)
    attributes["handrail.turn.state"] = str(state)
    where = {"conversation_id": conversation_id, "turn_id": turn_id}
    first = rows.first(Message, order_by="position", **where)
    span_export.whole_turn(turn_id, first.created_at if first else None, attributes)


def _common(operation: str, conversation_id: UUID, turn_id: UUID | None) -> Attributes:
    turn = {"handrail.turn.id": str(turn_id)} if turn_id else {}
    return {
        "gen_ai.operation.name": operation,
        "gen_ai.conversation.id": str(conversation_id),
        **turn,
    }
