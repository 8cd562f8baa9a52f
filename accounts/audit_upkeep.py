"""The only two changes that the audit log allows: forgetting a person, and dropping old entries.

Its triggers refuse both unless they see a permit, which exists only inside the transaction that
wrote it. Even then an entry's id, time and action cannot change, nor can a newer one be deleted.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from functools import reduce
from operator import or_
from typing import Any

import orjson
from django.db import transaction
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from accounts.models import AuditEntry, AuditPermit, User

# The subject of these is a person. Elsewhere the same word could be a tool's name.
_ABOUT_PEOPLE = ("admin.", "identity.", "invitation.", "password.", "token.", "user.")
# These details hold the product's own words or random ids. Any other might be personal.
_IMPERSONAL = ("call", "outcome", "role", "tool")


def is_about_a_person(action: str) -> bool:
    return action.startswith(_ABOUT_PEOPLE)


def entries_about(user: User, subjects: Iterable[object]) -> QuerySet[AuditEntry]:
    """Those by or about a user. `subjects` are the ids of their conversations."""
    return AuditEntry.objects.filter(_about(user, subjects) | Q(actor=user.username))


def redact(user: User, subjects: Iterable[object], alias: str) -> None:
    """Leave what happened and when, with `alias` for the user, and nothing else about them."""
    names = _names(user)

    def is_theirs(key: str, value: object) -> bool:
        # An id such as "7" is theirs only where it is said to be a customer's.
        is_their_id = key == "customer" and user.external_id and value == user.external_id
        return bool(is_their_id) or (value in names and key not in _IMPERSONAL)

    with redacting():
        for entry in AuditEntry.objects.filter(_about(user, subjects)):
            entry.subject = alias if entry.subject in names else entry.subject
            entry.details = {k: v for k, v in entry.details.items() if k in _IMPERSONAL}
            entry.save(update_fields=["subject", "details"])
        for entry in _mentioning(filter(None, (*names, user.external_id))):
            entry.details |= {k: alias for k, v in entry.details.items() if is_theirs(k, v)}
            entry.save(update_fields=["details"])
        AuditEntry.objects.filter(actor=user.username).update(actor=alias)


def redacting() -> AbstractContextManager[None]:
    """Inside it, entries can be saved with a person's data taken out."""
    return _permit(may_redact=True)


def drop_entries(*, before: datetime, limit: int) -> int:
    oldest = AuditEntry.objects.filter(at__lt=before).order_by("at").values("pk")[:limit]
    with _permit(may_delete_before=before):
        return AuditEntry.objects.filter(pk__in=oldest).delete()[0]


def _about(user: User, subjects: Iterable[object]) -> Q:
    personal = reduce(or_, (Q(action__startswith=prefix) for prefix in _ABOUT_PEOPLE))
    return (personal & Q(subject__in=_names(user))) | Q(subject__in=list(map(str, subjects)))


def _names(user: User) -> list[str]:
    return [name for name in (user.username, user.email) if name]


def _mentioning(names: Iterable[str]) -> QuerySet[AuditEntry]:
    quoted = (Q(text__contains=f":{orjson.dumps(name).decode()}") for name in names)
    return AuditEntry.objects.alias(text=Cast("details", TextField())).filter(reduce(or_, quoted))


@contextmanager
def _permit(**allowed: Any) -> Iterator[None]:
    with transaction.atomic():
        permit = AuditPermit.objects.create(**allowed)
        yield
        permit.delete()
