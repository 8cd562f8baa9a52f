"""The rows of the comparison: how each is measured, and which way is better."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from benchmarks.turns.driver import Driver, Sample

USUAL_TOOLS, MANY_TOOLS = 10, 500


@dataclass(frozen=True)
class Row:
    title: str
    measure: Callable[[Driver, float], Awaitable[Sample]]
    """Takes one repeat. The number scales how many turns that is."""
    tools: int = USUAL_TOOLS
    more_is_better: bool = False
    repeats: int = 5


ROWS = {
    "burst": Row("CPU ms, burst", lambda driver, size: driver.cpu("tool", round(120 * size))),
    "paced": Row(
        "CPU ms, paced",
        lambda driver, size: driver.cpu("tool", round(32 * size), paced=True),
    ),
    "approval": Row(
        "CPU ms, approval", lambda driver, size: driver.cpu("approval", round(120 * size))
    ),
    "streams": Row(
        "streams held", lambda driver, size: driver.streams(), more_is_better=True, repeats=1
    ),
    "first-token": Row("first token ms", lambda driver, size: driver.first_token(round(25 * size))),
    "first-token-500": Row(
        f"first token ms, {MANY_TOOLS} tools",
        lambda driver, size: driver.first_token(round(15 * size)),
        tools=MANY_TOOLS,
    ),
}
