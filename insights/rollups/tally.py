"""Counts and a histogram of times, which can be added and taken away."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

# Each bin is 4% wider than the last, which puts its middle within 2% of any time in it.
_GROWTH = 1.04
PERCENTILE_ERROR = 0.02
# Times are stored to two decimals, so only zero is below this.
_LEAST_MS = 0.01


def bin_of(ms: float) -> int:
    return math.ceil(math.log(max(ms, _LEAST_MS), _GROWTH))


def upper_edge(index: int) -> float:
    return _GROWTH**index


class Tally:
    __slots__ = ("counts", "times")

    def __init__(self) -> None:
        self.counts: defaultdict[str, int] = defaultdict(int)
        self.times: defaultdict[int, int] = defaultdict(int)

    def add(
        self, counts: Mapping[str, int], times: Iterable[Sequence[int]] = (), sign: int = 1
    ) -> None:
        own_counts, own_times = self.counts, self.times
        for name, count in counts.items():
            own_counts[name] += sign * count
        for index, count in times:
            own_times[index] += sign * count

    def merge(self, other: "Tally") -> None:
        self.add(other.counts, other.times.items())

    @classmethod
    def of(cls, parts: Iterable["Tally"]) -> "Tally":
        """For reading only: the sum of one part is that part, not a copy."""
        listed = list(parts)
        if len(listed) == 1:
            return listed[0]
        whole = cls()
        for part in listed:
            whole.merge(part)
        return whole

    def __getitem__(self, name: str) -> int:
        return self.counts.get(name, 0)

    def __bool__(self) -> bool:
        return any(self.counts.values()) or any(self.times.values())

    def under(self, prefix: str) -> dict[str, int]:
        """The counts named `prefix:something`, by that something."""
        start = f"{prefix}:"
        found = self.counts.items()
        return {name[len(start) :]: n for name, n in found if n and name.startswith(start)}

    def percentile(self, percent: int) -> float | None:
        """By nearest rank, in milliseconds."""
        rank = math.ceil(sum(self.times.values()) * percent / 100)
        for index in sorted(self.times) if rank else ():
            rank -= self.times[index]
            if rank <= 0:
                return 2 * upper_edge(index) / (_GROWTH + 1)
        return None

    def stored(self) -> dict[str, object]:
        return {
            "counts": {name: count for name, count in self.counts.items() if count},
            "times": [pair for pair in self.times.items() if pair[1]],
        }
