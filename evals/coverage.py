"""How much of the product the cases watch over."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Coverage:
    kinds: frozenset[str]
    """Which of `unit`, `flow` and `boundary` have a case."""
    last_run_version: int | None
    """The live catalog version that the last finished run tested."""


def coverage() -> Coverage:
    return Coverage(frozenset(), None)
