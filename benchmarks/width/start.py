"""Starting and stopping `handrail serve`, on a database and a model cache that it has used."""

import statistics
import time
from collections.abc import Iterator

from benchmarks.width.bench import ROUTED, Figure, running, tool_turn

_REPEATS = 3


def measure(setup: str) -> Iterator[Figure]:
    with running(setup, **ROUTED) as bench:
        web, customer = bench.site.web, bench.site.person()
        tool_turn(customer.starts())
        runs = []
        for _ in range(_REPEATS):
            signalled = time.monotonic()
            web.end()
            stopped = time.monotonic()
            web.start()
            ready = time.monotonic()
            tool_turn(customer.starts())
            runs.append((ready - stopped, time.monotonic() - stopped, stopped - signalled))
        ready, answered, stopped = map(statistics.median, zip(*runs, strict=True))
        yield Figure("seconds until `/healthz` answers", ready, 5)
        yield Figure("seconds until a routed tool turn has ended", answered, 5)
        yield Figure("seconds to stop when idle", stopped)
