"""The period that figures are for, and its steps on a chart."""

import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property

from django.utils import timezone

from insights.rollups.blocks import day_of, hour_of, midnight, next_hour

_MOST_STEPS = 35
_MOST_HOURS = 49  # Two days, on one of which the clocks go back.
_STEP_DAYS = (1, 3, 7, 14, 28, 91, 364)


@dataclass(frozen=True)
class Period:
    since: datetime
    until: datetime
    """Not included. Both ends are on the hour, in the site's time zone."""

    @classmethod
    def of_days(cls, first: date, last: date) -> "Period":
        return cls(midnight(first), midnight(last + timedelta(days=1)))

    @classmethod
    def last_days(cls, days: int) -> "Period":
        """Today is one of them."""
        today = timezone.localdate()
        return cls.of_days(today - timedelta(days=days - 1), today)

    @classmethod
    def last_hours(cls, hours: int) -> "Period":
        """This hour is one of them."""
        now = timezone.now()
        return cls(hour_of(now - timedelta(hours=hours - 1)), next_hour(hour_of(now)))

    @cached_property
    def step_days(self) -> int:
        """0 for hours."""
        if self.until - self.since <= timedelta(hours=_MOST_HOURS):
            return 0
        return next((n for n in _STEP_DAYS if self._days <= n * _MOST_STEPS), _STEP_DAYS[-1])

    @cached_property
    def edges(self) -> list[datetime]:
        """Where each step starts, and then where the last ends."""
        if not self.step_days:
            edges = [self.since]
            while edges[-1] < self.until:
                edges.append(next_hour(edges[-1]))
            return edges
        # Counted back from the end, so that the latest step is a whole one.
        end, step = day_of(self.until), timedelta(days=self.step_days)
        steps = range(math.ceil(self._days / self.step_days))
        return [self.since, *(midnight(end - n * step) for n in reversed(steps))]

    @property
    def _days(self) -> int:
        return (day_of(self.until) - day_of(self.since)).days
