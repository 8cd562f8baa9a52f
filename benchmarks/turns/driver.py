"""Drives verified turns through one running stack and measures them."""

import asyncio
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from aiohttp import ClientError, ClientSession

from benchmarks.turns import BenchmarkError
from benchmarks.turns.clients import Browser
from benchmarks.turns.deployment import Deployment
from benchmarks.turns.mock_model import MockModel
from benchmarks.turns.script import Turn
from benchmarks.turns.stacks import STACKS, USERS, Headers

WARM_UP_TURNS = 48
LONE_TURNS = 15
TURN_SECONDS = 60


@dataclass(frozen=True)
class Sample:
    """One repeat on one stack. CPU is per turn."""

    cpu_ms: float
    cpu_ms_by_part: dict[str, float]
    turns_per_second: float
    first_token_ms: float
    lone_first_token_ms: float
    tools_offered: int


@dataclass
class Driver:
    name: str
    kind: str
    deployment: Deployment
    model: MockModel
    _users: list[Headers] = field(default_factory=list)

    def start(self) -> None:
        with self._naming_the_stack():
            if STACKS[self.name].postgres:
                self.deployment.add_postgres()
            self._users = STACKS[self.name].start(self.deployment)

    async def warm_up(self) -> None:
        with self._naming_the_stack():
            # One turn first: several at once would race a peer's lazy creation of its pool.
            await self._run(1, users=1)
            await self._run(WARM_UP_TURNS, users=USERS)

    async def measure(self, count: int, *, paced: bool) -> Sample:
        with self._naming_the_stack():
            lone = await self._run(LONE_TURNS, users=1)
            before = await self._settled_cpu()
            started = time.perf_counter()
            turns = await self._run(count, users=USERS, paced=paced)
            seconds = time.perf_counter() - started
            after = await self._settled_cpu()
            self.deployment.check_health()
        parts = {part: (after[part] - before[part]) * 1000 / count for part in after}
        return Sample(
            cpu_ms=sum(parts.values()),
            cpu_ms_by_part=parts,
            turns_per_second=count / seconds,
            first_token_ms=_first_token_ms(turns),
            lone_first_token_ms=_first_token_ms(lone),
            tools_offered=min(turn.tools_offered for turn in turns),
        )

    async def _run(self, count: int, *, users: int, paced: bool = False) -> list[Turn]:
        """A closed loop: each user starts a turn as soon as their last one has ended."""
        turns: list[Turn] = []

        async def be_user(headers: Headers) -> None:
            async with (
                ClientSession(self.deployment.url, headers=headers) as requests,
                ClientSession(self.deployment.url, headers=headers) as sockets,
            ):
                while len(turns) < count:
                    turns.append(turn := Turn(self.kind, paced))
                    await self._take(turn, Browser(requests, sockets))

        try:
            async with asyncio.TaskGroup() as group:
                for headers in self._users[:users]:
                    group.create_task(be_user(headers))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return turns

    async def _take(self, turn: Turn, browser: Browser) -> None:
        self.model.turns[turn.order_id] = turn
        try:
            async with asyncio.timeout(TURN_SECONDS):
                await STACKS[self.name].talk(browser, turn)
        except TimeoutError:
            raise BenchmarkError(f"a turn did not end in {TURN_SECONDS} s: {turn}") from None
        finally:
            del self.model.turns[turn.order_id]
        turn.verify()

    async def _settled_cpu(self) -> dict[str, float]:
        """Read the CPU once the stack is idle, so that work left for after a turn counts."""
        reading = self.deployment.cpu_seconds()
        for _ in range(100):
            await asyncio.sleep(0.25)
            previous, reading = reading, self.deployment.cpu_seconds()
            if sum(reading.values()) - sum(previous.values()) < 0.015:  # One clock tick at most.
                return reading
        raise BenchmarkError("the servers stay busy with no turn running")

    @contextmanager
    def _naming_the_stack(self) -> Iterator[None]:
        try:
            yield
        except (BenchmarkError, ClientError) as error:
            log = self.deployment.log_tail()
            raise BenchmarkError(f"{self.name}: {error}\n\n{log}".strip()) from error


def _first_token_ms(turns: list[Turn]) -> float:
    return statistics.median(turn.first_token_at - turn.sent_at for turn in turns) * 1000
