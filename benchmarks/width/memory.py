"""An hour of a busy site, two turns a second, sent as fast as they go."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.width.bench import ROUTED, Figure, approval_turn, megabytes, running, tool_turn
from tests.support.people import Person

_TURNS, _PARTS, _CUSTOMERS, _PER_VISIT = 7200, 4, 6, 4
_FLAT_MB = 10


def measure(setup: str) -> Iterator[Figure]:
    with running(setup, **ROUTED) as bench, ThreadPoolExecutor(_CUSTOMERS) as pool:
        site, began = bench.site, time.monotonic()
        customers = [site.person() for _ in range(_CUSTOMERS)]
        sizes = []
        for part in range(1, _PARTS + 1):
            list(pool.map(_shop, customers))
            sizes.append(sum(megabytes(process.pid) for process in site.processes))
            yield Figure(f"MB of web and worker after {_TURNS * part // _PARTS:,} turns", sizes[-1])
        # Caches and thread pools fill in the first half.
        yield Figure("MB gained in the second half", sizes[-1] - sizes[_PARTS // 2 - 1], _FLAT_MB)
        yield Figure("turns a second", _TURNS / (time.monotonic() - began))
        if site.production:
            yield Figure("MB of the worker alone", megabytes(site.worker.pid))
        yield Figure("kB stored a turn", int(site.run(*_SIZE).stdout) / 1000 / _TURNS)


_SIZE = (
    "shell",
    "--no-imports",
    "-c",
    """
from django.db import connection
with connection.cursor() as cursor:
    cursor.execute({
        "sqlite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
        "postgresql": "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables",
    }[connection.vendor])
    print(cursor.fetchone()[0])
""",
)


def _shop(customer: Person) -> None:
    for _ in range(_TURNS // _PARTS // _CUSTOMERS // _PER_VISIT):
        chat = customer.starts()
        for _ in range(_PER_VISIT - 1):
            tool_turn(chat)
        approval_turn(chat)
        chat.hang_up()
