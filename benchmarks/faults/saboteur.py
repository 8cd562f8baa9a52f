"""Kills and restarts the parts of a site, one at a time."""

import random
import time
from collections import Counter
from collections.abc import Callable

from benchmarks.faults import script
from benchmarks.faults.ledger import Ledger
from tests.support.servers import Postgres, Redis
from tests.support.site import Process, Site, Web

_CALM_SECONDS = (1, 4)
_OUTAGE_SECONDS = (0, 2)
_AIM_SECONDS = 15


class Saboteur:
    def __init__(
        self, site: Site, ledger: Ledger, servers: tuple[Postgres, Redis] | None, seed: int
    ) -> None:
        self.landed: Counter[str] = Counter()
        self.deaths: dict[int, float] = {}
        self._site, self._ledger, self._random = site, ledger, random.Random(seed)
        self._faults: dict[str, Callable[[], None]] = {"server killed": self._kill_runner}
        if servers:
            postgres, redis = servers
            self._faults = {
                "worker killed": self._kill_runner,
                "web killed": self._kill_web,
                "Redis killed": lambda: self._interrupt(redis.kill, redis.start),
                "PostgreSQL restarted": lambda: self._interrupt(postgres.stop, postgres.start),
            }

    def deal(self) -> None:
        """Every kind of fault once, in a random order."""
        for name in self._random.sample(list(self._faults), len(self._faults)):
            time.sleep(self._random.uniform(*_CALM_SECONDS))
            self._faults[name]()
            self.landed[name] += 1

    def _kill_web(self) -> None:
        self._kill(self._random.choice([p for p in self._site.processes if isinstance(p, Web)]))

    def _kill_runner(self) -> None:
        """Wait for a write that must not be repeated, and kill the process that is running it."""
        processes = {process.pid: process for process in self._site.processes}
        deadline = time.monotonic() + _AIM_SECONDS
        while time.monotonic() < deadline:
            for run in self._ledger.runs():
                left = run.started + int(run.arguments["ms"]) / 1000 - time.monotonic()
                if run.tool == script.PLAIN and left > 0.3 and run.pid in processes:
                    self._kill(processes[run.pid])
                    return
            time.sleep(0.1)
        self._kill(self._site.worker)

    def _kill(self, process: Process) -> None:
        self.deaths[process.pid] = time.monotonic()
        self._interrupt(process.kill, process.start)

    def _interrupt(self, stop: Callable[[], object], start: Callable[[], object]) -> None:
        stop()
        time.sleep(self._random.uniform(*_OUTAGE_SECONDS))
        start()
