"""What should happen in one turn, what did, and the comparison of the two."""

import itertools
import random
import string
import time
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from benchmarks.turns import BenchmarkError, shop

TOKENS = 200
TOKENS_PER_SECOND = 50
KINDS = {
    "tool": (
        "get_order",
        [
            "What is the status of my order {}?",
            "Could you look up order {} for me?",
            "How is order {} coming along?",
            "I placed {} last week and would like to know its status.",
        ],
    ),
    "approval": (
        "cancel_order",
        ["Please cancel my order {}.", "I no longer want {}, so cancel it.", "Cancel order {}"],
    ),
}

_order_numbers = itertools.count(1_000_001)


@dataclass
class Turn:
    kind: str
    paced: bool
    order_id: str = field(default_factory=lambda: f"W{next(_order_numbers)}")

    # Noted by the mock model.
    model_requests: int = 0
    tools_offered: int = 0
    tool_result: str = ""
    emitted: list[float] = field(default_factory=list)
    """When each token of the answer was due to leave."""

    # Noted by the client.
    sent_at: float = 0.0
    arrivals: list[tuple[float, int]] = field(default_factory=list)
    """When each piece of the answer came, and how long that made it."""
    clicks: int = 0
    text: str = ""

    @property
    def tool(self) -> str:
        return KINDS[self.kind][0]

    @cached_property
    def tokens(self) -> list[str]:
        """All different, and led by the order, so that a swap or a stray answer shows."""
        return [self.order_id, *(f" w{number}" for number in range(1, TOKENS))]

    def start(self) -> str:
        """Start the clock and return the message to send."""
        self.sent_at = time.perf_counter()
        # No two are alike, even without the number, so that no stack gains from a cache.
        chance = random.Random(self.order_id)
        name = "".join(chance.choices(string.ascii_lowercase, k=5)).capitalize()
        return f"{chance.choice(KINDS[self.kind][1]).format(self.order_id)} Thanks, {name}"

    def receive(self, text: str) -> None:
        if text:
            self.text += text
            self.arrivals.append((time.perf_counter(), len(self.text)))

    def lags(self) -> Iterator[float]:
        """Each token's time from the model to the client."""
        ends = itertools.accumulate(map(len, self.tokens))
        for emitted, end in zip(self.emitted, ends, strict=True):
            piece = bisect_left(self.arrivals, end, key=lambda arrival: arrival[1])
            yield self.arrivals[piece][0] - emitted

    def verify(self) -> None:
        if shop.reference(self.tool, self.order_id) not in self.tool_result:
            raise BenchmarkError(f"the model did not get the tool's result: {self.tool_result!r}")
        if self.model_requests != 2:
            raise BenchmarkError(f"the model was asked {self.model_requests} times, not twice")
        if self.clicks != int(self.tool in shop.NEEDS_APPROVAL):
            raise BenchmarkError(f"{self.tool} asked for {self.clicks} approvals")
        if self.text != "".join(self.tokens):
            raise BenchmarkError(f"the {TOKENS} tokens did not arrive in order: {self.text!r}")
