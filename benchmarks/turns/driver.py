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
from benchmarks.turns.script import TOKENS, TOKENS_PER_SECOND, Turn
from benchmarks.turns.stacks import STACKS, USERS, Headers

WARM_UP_TURNS = 48
TURN_SECONDS = 60
MAX_LAG_SECONDS = 0.25
_FIRST_STREAMS, _STREAM_HALVINGS, _MAX_STREAMS = 48, 3, 768
_ANSWER_SECONDS = TOKENS / TOKENS_PER_SECOND


@dataclass(frozen=True)
class Sample:
    """One repeat on one stack."""

    value: float
    details: dict[str, float] = field(default_factory=dict)


@dataclass
class Driver:
    name: str
    deployment: Deployment
    model: MockModel
    _users: list[Headers] = field(default_factory=list)

    def start(self) -> None:
        with self.naming_the_stack():
            if STACKS[self.name].postgres:
                self.deployment.add_postgres()
            self._users = STACKS[self.name].start(self.deployment)

    async def warm_up(self) -> None:
        with self.naming_the_stack():
            await self._settled_cpu()
            # One turn first: several at once would race a peer's lazy creation of its pool.
            await self._run("tool", 1, users=1)
            await self._run("tool", WARM_UP_TURNS, users=USERS)

    async def cpu(self, kind: str, count: int, *, paced: bool = False) -> Sample:
        """Milliseconds a turn, and each process's share."""
        before = await self._settled_cpu()
        await self._run(kind, count, users=count if paced else USERS, paced=paced)
        await asyncio.sleep(STACKS[self.name].puts_off_seconds)
        after = await self._settled_cpu()
        parts = {part: (after[part] - before[part]) * 1000 / count for part in after}
        return Sample(sum(parts.values()), parts)

    async def first_token(self, count: int) -> Sample:
        await self._settled_cpu()
        turns = await self._run("tool", count, users=1)
        waits = [turn.arrivals[0][0] - turn.sent_at for turn in turns]
        offered = max(turn.tools_offered for turn in turns)
        return Sample(statistics.median(waits) * 1000, {"tools offered": offered})

    async def streams(self) -> Sample:
        """Double the users until tokens lag, then halve the gap."""
        best, holds, fails = 0.0, 0, _FIRST_STREAMS
        while fails < _MAX_STREAMS and (held := await self._streams_held(fails)):
            best, holds, fails = max(best, held), fails, fails * 2
        for _ in range(_STREAM_HALVINGS):
            users = (holds + fails) // 2
            held = await self._streams_held(users)
            best, holds, fails = (max(best, held), users, fails) if held else (best, holds, users)
        if not best:
            raise BenchmarkError("its tokens lag with any number of users")
        return Sample(best)

    async def _streams_held(self, users: int) -> float:
        """How many answers were under way on average, once all had joined. 0 if tokens lagged."""
        await self._settled_cpu()
        start = time.perf_counter() + _ANSWER_SECONDS
        turns = await self._run("tool", users * 2, users=users, paced=True)
        lags = sorted(lag for turn in turns for lag in turn.lags())
        if lags[len(lags) * 95 // 100] >= MAX_LAG_SECONDS:
            return 0
        end = max(turn.sent_at for turn in turns)
        spans = (min(t.emitted[-1], end) - max(t.emitted[0], start) for t in turns)
        return sum(max(span, 0) for span in spans) / (end - start)

    async def _run(self, kind: str, count: int, *, users: int, paced: bool = False) -> list[Turn]:
        """A closed loop: each user starts a turn as soon as their last one has ended."""
        turns: list[Turn] = []

        async def be_user(number: int) -> None:
            headers = self._users[number % len(self._users)]
            # Paced users join over the length of one answer, as they would not all start at once.
            await asyncio.sleep(paced * _ANSWER_SECONDS * number / users)
            async with (
                ClientSession(self.deployment.url, headers=headers) as requests,
                ClientSession(self.deployment.url, headers=headers) as sockets,
            ):
                while len(turns) < count:
                    turns.append(turn := Turn(kind, paced))
                    await self._take(turn, Browser(requests, sockets))

        try:
            async with asyncio.TaskGroup() as group:
                for number in range(users):
                    group.create_task(be_user(number))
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
        for _ in range(400):
            await asyncio.sleep(0.25)
            previous, reading = reading, self.deployment.cpu_seconds()
            if sum(reading.values()) - sum(previous.values()) < 0.015:  # One clock tick at most.
                return reading
        raise BenchmarkError("the servers stay busy with no turn running")

    @contextmanager
    def naming_the_stack(self) -> Iterator[None]:
        try:
            yield
        except (BenchmarkError, ClientError) as error:
            log = self.deployment.log_tail()
            raise BenchmarkError(f"{self.name}: {error}\n\n{log}".strip()) from error
