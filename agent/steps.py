"""What one round comes to, and the transaction that stores it."""

import uuid
from dataclasses import dataclass, field
from typing import Any

from agent.handoff import hand_off
from conversations.log import Log, apply
from conversations.models import Author, Conversation, Message, Readers, Reason, TurnState
from tools import lifecycle
from tools.models import ToolCall


@dataclass
class Step:
    """A reply with its calls, then perhaps the product's own question or notice."""

    message_id: uuid.UUID = field(default_factory=uuid.uuid4)
    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    extras: dict[str, Any] | None = None
    question: str = ""
    notice: str = ""
    failed: bool = False
    """The turn ends here, and the calls are for the trace only: the model never sees them."""
    handoff: Reason | None = None
    follow_up: dict[str, Any] | None = None
    withdrawn: list[Message] = field(default_factory=list)
    """Messages that the model is not to be shown again."""
    history_from: int = 0
    tokens: int = 0
    trace: dict[str, Any] = field(default_factory=dict)


def save_step(leased: Conversation, step: Step) -> None:
    def save(log: Log) -> None:
        conversation = log.conversation
        # The customer may have written or pressed Stop while the model was answering.
        if conversation.fence != leased.fence:
            return
        conversation.rounds += 1
        conversation.tokens += step.tokens
        conversation.follow_up = step.follow_up
        conversation.history_from = max(conversation.history_from, step.history_from)
        for message in step.withdrawn:
            log.batch.change(message, readers=Readers.CUSTOMER)
        for call in step.calls:
            call.message_position = conversation.message_count
        if step.failed:
            log.notify(step.notice, trace=step.trace)
            conversation.failures_from = conversation.message_count
        elif step.text.strip() or step.calls:
            fields = {"id": step.message_id, "extras": step.extras, "trace": step.trace}
            log.add_message(Author.ASSISTANT, step.text, **fields)
        lifecycle.add_calls(log, step.calls)
        if step.question:
            log.add_message(Author.ASSISTANT, step.question)
        if step.notice and not step.failed:
            log.notify(step.notice)
        if step.handoff:
            hand_off(log, step.handoff)
        else:
            log.move_turn(_next_state(step))

    apply(leased, save)


def _next_state(step: Step) -> TurnState:
    if step.failed:
        return TurnState.FAILED
    if step.question or not step.calls:
        return TurnState.DONE
    answered = all(call.answered_as for call in step.calls)
    return TurnState.RUNNING if answered else TurnState.WAITING
