"""Removes ended sessions, and visitors who have not come back."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from accounts.roles import Role
from agent.privacy.erasure import erase_visitors
from chat.widget.models import Member, Session
from storage.threads import in_database

logger = logging.getLogger(__name__)

_INTERVAL_SECONDS = 600
_BATCH = 100


def tidy() -> int:
    """Returns how many visitors were erased."""
    now = timezone.now()
    Session.objects.filter(expires_at__lt=now).delete()
    since = now - timedelta(seconds=settings.VISITOR_TTL)
    gone = Member.objects.filter(subject="", user__role=Role.VISITOR, seen_at__lt=since)
    in_use = Q(user__conversations__updated_at__gte=since) | Q(sessions__isnull=False)
    user_ids = list(gone.exclude(in_use).values_list("user", flat=True)[:_BATCH])
    return erase_visitors(user_ids) if user_ids else 0


@asynccontextmanager
async def tidying() -> AsyncIterator[None]:
    task = asyncio.create_task(_tidy_for_ever())
    try:
        yield
    finally:
        task.cancel()


async def _tidy_for_ever() -> None:
    while True:
        try:
            while await in_database(tidy):
                pass
        except Exception:
            logger.exception("The widget's leftovers could not be removed.")
        await asyncio.sleep(_INTERVAL_SECONDS)
