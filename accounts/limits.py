"""Rate limits, counted in the database so that every process shares them and restarts keep them."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction

from accounts.models import Counter
from storage import rows
from storage.statements import execute_all, execute_unflushed

_SPEND = """
    INSERT INTO accounts_counter AS counter ("key", used, resets_at) VALUES (%s, %s, %s)
    ON CONFLICT ("key") DO UPDATE SET
        used = excluded.used + CASE WHEN counter.resets_at > %s THEN counter.used ELSE 0 END,
        resets_at = CASE WHEN counter.resets_at > %s THEN counter.resets_at
                         ELSE excluded.resets_at END
    RETURNING used, resets_at
"""


@dataclass(frozen=True)
class Rate:
    count: int
    seconds: int


def spend(key: str, rate: Rate, amount: int = 1) -> int:
    """Count a use. Returns 0 within the limit, and past it the seconds until the window ends."""
    now = int(time.time())
    [(total, resets_at)] = execute_unflushed(_SPEND, [key, amount, now + rate.seconds, now, now])
    return int(resets_at - now) if total > rate.count else 0


def add(amounts: Mapping[str, int], seconds: int) -> None:
    """Count uses of several keys, all or none."""
    now = int(time.time())
    with transaction.atomic():
        in_order = sorted(amounts.items())  # Or two processes might wait for each other.
        execute_all([(_SPEND, [key, amount, now + seconds, now, now]) for key, amount in in_order])


def usage(keys: list[str]) -> rows.Query[dict[str, int]]:
    """Of the keys that have been used in their current window."""
    if not keys:
        return rows.known({})
    counters = rows.query(Counter, key__in=keys, resets_at__gt=int(time.time()))
    return counters.then(lambda found: {counter.key: counter.used for counter in found})


def forget(key: str) -> None:
    Counter.objects.filter(key=key).delete()


def forget_ended_windows() -> None:
    Counter.objects.filter(resets_at__lt=time.time()).delete()
