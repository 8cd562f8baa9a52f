"""Memory inside a turn: what a new message brings to mind, and what it leaves behind."""

from agent.lease import Lease
from agent.memory import preferences
from agent.memory.models import Memory
from agent.memory.recall import recall
from agent.steps import Step
from conversations.models import Author
from tools.provenance import fold


def attend_to_message(lease: Lease, step: Step) -> None:
    if not lease.remembers or not lease.has_new_message:
        return
    conversation, history = lease.conversation, lease.history
    for stated in preferences.stated_in(conversation, history.unanswered_messages()):
        _keep(lease, step, stated)
    # What this conversation itself gave rise to is still in its history.
    elsewhere = [
        memory
        for memory in lease.memories
        if memory.conversation_id != conversation.id
        or (conversation.history_from and memory.topic == Memory.Topic.PREFERENCE)
    ]
    lease.focus.recalled = recall(elsewhere, history.request_text(), lease.focus.recalled)


def keep_conclusion(lease: Lease, step: Step, text: str) -> None:
    said = [message for message in lease.history.messages if message.role == Author.USER]
    _keep(lease, step, preferences.concluded(lease.conversation, text, said))


def _keep(lease: Lease, step: Step, memory: Memory) -> None:
    """What the customer says again becomes their latest word. What the model repeats does not."""
    known = lease.memories if memory.kind == Memory.Kind.INFERENCE else ()
    if all(fold(other.text) != fold(memory.text) for other in known):
        step.rows.append(memory)
