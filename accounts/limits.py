"""Rate limits, counted in the database so that every process shares them and restarts keep them."""

import time
from dataclasses import dataclass

from accounts.models import Counter
from storage import rows
from storage.tables import execute_unflushed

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


def used(key: str) -> int:
    counter = rows.first(Counter, key=key, resets_at__gt=int(time.time()))
    return counter.used if counter else 0


def forget(key: str) -> None:
    Counter.objects.filter(key=key).delete()


def forget_ended_windows() -> None:
    Counter.objects.filter(resets_at__lt=time.time()).delete()
