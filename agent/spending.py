"""Limits on tokens: for a conversation, and for a day.

A day's use is added up in memory and stored by the sweep, so that no round waits on a row which
all rounds share.
"""

from collections import Counter
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from django.conf import settings

from accounts import limits
from storage.threads import in_database

if TYPE_CHECKING:
    from agent.lease import Lease

_KEPT_FOR = limits.Rate(0, 2 * 86400)
_unstored: Counter[str] = Counter()


def count(lease: "Lease", tokens: int) -> None:
    lease.tokens += tokens
    _unstored.update(dict.fromkeys(_daily_limits(lease.user.pk), tokens))


def day_is_spent(user_id: int) -> bool:
    daily = _daily_limits(user_id).items()
    return any(limits.used(key) + _unstored[key] >= limit for key, limit in daily)


async def store_counts() -> None:
    for key, tokens in list(_unstored.items()):
        await in_database(limits.spend, key, _KEPT_FOR, tokens)
        _unstored[key] -= tokens
        if not _unstored[key]:
            del _unstored[key]


def _daily_limits(user_id: int) -> dict[str, int]:
    today = datetime.now(ZoneInfo(settings.TIME_ZONE)).date()
    given = {user_id: settings.USER_DAILY_TOKENS, "all": settings.DAILY_TOKENS}
    return {f"tokens:{today}:{who}": limit for who, limit in given.items() if limit}
