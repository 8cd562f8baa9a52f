"""Hours and blocks of days in the site's time zone. Any period is a few of them."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import reduce
from operator import or_
from typing import NamedTuple

from django.db.models import Q
from django.utils.timezone import get_default_timezone

HOUR = 0
DAYS = (1, 4, 16, 64, 256)


class Block(NamedTuple):
    days: int
    start: datetime


def hour_of(moment: datetime) -> datetime:
    local = moment.astimezone(get_default_timezone())
    return local.replace(minute=0, second=0, microsecond=0).astimezone(UTC)


def next_hour(hour: datetime) -> datetime:
    # Where the clocks move by half an hour, one "hour" lasts for 30 or 90 minutes.
    later = (hour_of(hour + timedelta(minutes=minutes)) for minutes in (30, 60, 90, 120))
    return next(start for start in later if start > hour)


def day_of(moment: datetime) -> date:
    return moment.astimezone(get_default_timezone()).date()


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), get_default_timezone()).astimezone(UTC)


def blocks_around(hour: datetime) -> list[Block]:
    number = day_of(hour).toordinal()
    starts = (midnight(date.fromordinal(number - number % days)) for days in DAYS)
    return [Block(HOUR, hour), *map(Block, DAYS, starts)]


def cover(since: datetime, until: datetime) -> Q:
    """The fewest roll-ups that make up a period, which must start and end on the hour."""
    first, end = day_of(since), day_of(until)
    if midnight(first) < since:
        first += timedelta(days=1)
    if first >= end:
        return within(HOUR, since, until)
    edges = within(HOUR, since, midnight(first)) | within(HOUR, midnight(end), until)
    return reduce(or_, (Q(days=b.days, start=b.start) for b in _whole_days(first, end)), edges)


def within(days: int, since: datetime, until: datetime) -> Q:
    return Q(days=days, start__gte=since, start__lt=until) if since < until else Q(pk__in=[])


def _whole_days(first: date, end: date) -> Iterator[Block]:
    number, stop = first.toordinal(), end.toordinal()
    while number < stop:
        days = max(days for days in DAYS if number % days == 0 and number + days <= stop)
        yield Block(days, midnight(date.fromordinal(number)))
        number += days
