"""Reading the audit log. Each filter has an index, and a page costs the same however far back."""

from dataclasses import dataclass
from datetime import date, datetime, time
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import AuditEntry, User
from accounts.permissions import require_admin
from storage.statements import execute

# DISTINCT would read the whole index. This steps from each action to the next.
_ACTIONS = """
    WITH RECURSIVE found(name) AS (
        SELECT MIN("action") FROM accounts_auditentry
        UNION ALL
        SELECT (SELECT MIN("action") FROM accounts_auditentry WHERE "action" > name)
        FROM found WHERE name IS NOT NULL
    ) SELECT name FROM found WHERE name IS NOT NULL
"""


@dataclass(frozen=True)
class AuditFilter:
    actor: str = ""
    action: str = ""
    subject: str = ""
    since: date | None = None
    until: date | None = None
    after: UUID | None = None
    """The last entry of the page before."""


def find_entries(*, actor: User, asked: AuditFilter) -> QuerySet[AuditEntry]:
    """Latest first. The period includes both of its days, in the site's time zone."""
    require_admin(actor)
    exact = {"actor": asked.actor, "action": asked.action, "subject": asked.subject}
    found = AuditEntry.objects.filter(**{name: value for name, value in exact.items() if value})
    if asked.since:
        found = found.filter(at__gte=timezone.make_aware(datetime.combine(asked.since, time.min)))
    if asked.until:
        found = found.filter(at__lte=timezone.make_aware(datetime.combine(asked.until, time.max)))
    if asked.after:
        if (last := AuditEntry.objects.filter(pk=asked.after).first()) is None:
            return found.none()  # It has passed its retention period, and so has all before it.
        found = found.filter(at__lte=last.at).exclude(at=last.at, pk__gte=last.pk)
    return found.order_by("-at", "-pk")


def recorded_actions() -> list[str]:
    return [name for (name,) in execute(_ACTIONS, [])]
