"""The audit log. The database refuses to change or delete an entry, but see `audit_upkeep`."""

from typing import Any

from accounts.models import AuditEntry, User


def entry(action: str, actor: User | None, subject: object, **details: Any) -> AuditEntry:
    """An unsaved entry, to be stored along with what it records. Actions are `noun.past_tense`."""
    name = actor.username if actor else ""
    return AuditEntry(action=action, actor=name, subject=str(subject)[:200], details=details)


def record(action: str, actor: User | None, subject: object, **details: Any) -> None:
    entry(action, actor, subject, **details).save(force_insert=True)
