"""A line about each conversation in which a tool ran, made by code from what is stored."""

import time
from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from accounts.models import Counter
from accounts.roles import Role
from agent.memory.keeping import keep_within_limits
from agent.memory.models import Memory
from agent.memory.preferences import MAX_CHARS, holds_a_secret
from conversations.models import Conversation
from tools.models import CallState, ToolCall

_QUIET_SECONDS = 3
_BATCH = 300
_MARK = "memory:summarised-until"
_FOR_EVER = 2**62


def summarise_quiet_conversations() -> None:
    """Those that changed since the last look. One process at a time gets each stretch of time."""
    if not settings.MEMORY_DAYS:
        return
    until = int((time.time() - _QUIET_SECONDS) * 1e6)
    start = {"used": until, "resets_at": _FOR_EVER}
    since = Counter.objects.get_or_create(key=_MARK, defaults=start)[0].used
    changed = Conversation.objects.filter(
        updated_at__gt=_moment(since), updated_at__lte=_moment(until)
    ).exclude(owner__role=Role.VISITOR)
    fields = ("owner_id", "title", "language", "updated_at")
    conversations = list(changed.only(*fields).order_by("updated_at")[:_BATCH])
    if not conversations:
        return
    until = round(conversations[-1].updated_at.timestamp() * 1e6)
    with transaction.atomic():
        if Counter.objects.filter(key=_MARK, used=since).update(used=until):
            _store(conversations)


def _moment(microseconds: int) -> datetime:
    return datetime.fromtimestamp(0, UTC) + timedelta(microseconds=microseconds)


def _store(conversations: list[Conversation]) -> None:
    ids = [conversation.id for conversation in conversations]
    earlier = Memory.objects.filter(conversation__in=ids, topic=Memory.Topic.SUMMARY)
    done = _receipts(set(ids) - set(earlier.filter(text="").values_list("conversation", flat=True)))
    earlier.exclude(text="").delete()
    summaries = [_summary(found, done[found.id]) for found in conversations if found.id in done]
    Memory.objects.bulk_create(summaries)
    keep_within_limits({summary.owner_id for summary in summaries})


def _receipts(ids: Collection[UUID]) -> dict[UUID, list[str]]:
    """Only what the customer was shown: never a raw result."""
    calls = ToolCall.objects.filter(
        conversation__in=ids, state=CallState.SUCCEEDED, private=False, attempts__gt=0
    )
    done: dict[UUID, list[str]] = defaultdict(list)
    rows = calls.order_by("message_position").values_list("conversation", "writes", "card")
    for conversation_id, writes, card in rows:
        done[conversation_id] += [card.get("receipt") or card["title"]] if writes and card else []
    return done


def _summary(conversation: Conversation, receipts: list[str]) -> Memory:
    with translation.override(conversation.language):
        topic = "…" if holds_a_secret(conversation.title) else conversation.title
        lines = [_("Asked: “%(request)s”") % {"request": topic}]
        lines += [_("Done: %(receipt)s") % {"receipt": r[:MAX_CHARS]} for r in receipts[-3:]]
    return Memory(
        owner_id=conversation.owner_id,
        kind=Memory.Kind.FACT,
        topic=Memory.Topic.SUMMARY,
        text="\n".join(lines),
        conversation_id=conversation.id,
        created_at=conversation.updated_at,
        expires_at=conversation.updated_at + timedelta(days=settings.MEMORY_DAYS),
    )
