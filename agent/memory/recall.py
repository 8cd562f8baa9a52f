"""Which of a customer's memories go into the prompt."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.utils import timezone

from accounts.models import User
from accounts.roles import Role
from agent.memory.models import Memory
from agent.routing.router import similarity
from storage import rows

# A few preferences always apply. Any others, and all summaries, have to bear on the message.
_ALWAYS = 4
_BY_RELEVANCE = 3
_RELEVANT = 0.2
_IN_PROMPT = 10


def is_remembered(user: User) -> bool:
    return bool(settings.MEMORY_DAYS) and user.role != Role.VISITOR


def memories_of(owner_id: int, ids: list[str] | None) -> rows.Query[list[Memory]]:
    """Oldest first. With None, all of them."""
    if not settings.MEMORY_DAYS or ids == []:
        return rows.known([])
    where: dict[str, Any] = {"owner_id": owner_id, "expires_at__gt": timezone.now(), "text__ne": ""}
    if ids:
        where["id__in"] = ids
    return rows.query(Memory, order_by="created_at", **where)


def recall(memories: Sequence[Memory], text: str, already: list[str]) -> list[str]:
    """The ids to show. Those shown before stay, so that the prompt's beginning holds still."""
    latest = [memory for memory in memories if memory.topic == Memory.Topic.PREFERENCE][-_ALWAYS:]
    others = [memory for memory in memories if memory not in latest]
    scores = similarity(text, [memory.text for memory in others]) if others else []
    ranked = sorted(zip(scores, others, strict=True), key=lambda pair: pair[0])
    relevant = [memory for score, memory in ranked[-_BY_RELEVANCE:] if score >= _RELEVANT]
    wanted = [str(memory.id) for memory in (*relevant, *latest)]
    return [*(known for known in already if known not in wanted), *wanted][-_IN_PROMPT:]
