"""Seeing and deleting memories, and keeping their number down."""

from collections import defaultdict
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.errors import NotFound
from accounts.models import User
from agent.memory.models import Memory
from storage import rows
from tools.provenance import fold

PER_TOPIC = 20


def remembered_about(user: User) -> QuerySet[Memory]:
    """Newest first."""
    live = Memory.objects.filter(owner=user, expires_at__gt=timezone.now())
    return live.exclude(text="").order_by("-created_at")


def forget(*, actor: User, memory_id: UUID | None = None) -> None:
    """One of the actor's own memories, or with no id all of them."""
    chosen = Memory.objects.filter(owner=actor).exclude(text="")
    chosen = chosen.filter(pk=memory_id) if memory_id else chosen
    with transaction.atomic():
        count = chosen.filter(topic=Memory.Topic.SUMMARY).update(text="") + chosen.delete()[0]
    if memory_id and not count:
        raise NotFound("no_memory", _("There is no such memory."))


def drop_repeats(owner_id: int) -> None:
    """Of preferences in the same words, the newest fact stays, or else the oldest inference.

    So what the customer says again becomes their latest word, and what the model repeats does not.
    """
    theirs = Memory.objects.filter(
        owner=owner_id, topic=Memory.Topic.PREFERENCE, expires_at__gt=timezone.now()
    ).order_by("created_at")
    in_order = [m for m in theirs if not m.vouches][::-1] + [m for m in theirs if m.vouches]
    staying = {fold(memory.text): memory for memory in in_order}.values()
    if repeats := [memory.id for memory in in_order if memory not in staying]:
        Memory.objects.filter(pk__in=repeats).delete()


def keep_within_limits(owners: list[int]) -> None:
    """The newest of each topic stay. The model's inferences cannot push out a customer's facts."""
    only, groups = ("id", "owner_id", "topic", "kind"), defaultdict(list)
    for kept in rows.select(
        Memory, only=only, owner_id__in=owners, text__ne="", order_by="created_at"
    ):
        groups[kept.owner_id, kept.topic, kept.kind].append(kept.id)
    if surplus := [pk for ids in groups.values() for pk in ids[:-PER_TOPIC]]:
        rows.delete(Memory, id__in=surplus)


def forget_expired() -> None:
    Memory.objects.filter(expires_at__lt=timezone.now()).delete()
