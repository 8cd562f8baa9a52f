"""Which of the calls that were made answers to which expected one."""

from collections.abc import Callable, Sequence

from evals.cases.format import ExpectedCall
from evals.cases.matching import mismatches
from evals.scoring.observed import Made

Fits = Callable[[ExpectedCall, Made], bool]


def same_tool(wanted: ExpectedCall, made: Made) -> bool:
    return made.tool in wanted.tool


def wrong_arguments(wanted: ExpectedCall, made: Made) -> list[str]:
    if wanted.arguments is None:
        return []
    given = made.arguments if isinstance(made.arguments, dict) else {}
    return list(mismatches(wanted.arguments, given, made.defaults))


def same_call(wanted: ExpectedCall, made: Made) -> bool:
    return same_tool(wanted, made) and not wrong_arguments(wanted, made)


def pair(wanted: Sequence[ExpectedCall], made: Sequence[Made], fits: Fits) -> dict[int, int]:
    """The most pairs there can be, from a made call's index to an expected one's.

    Taking the first fit would let a loose expectation use up the call that a strict one needs.
    """
    pairs: dict[int, int] = {}

    def place(index: int, tried: set[int]) -> bool:
        for at, call in enumerate(made):
            if at not in tried and fits(wanted[index], call):
                tried.add(at)
                if at not in pairs or place(pairs[at], tried):
                    pairs[at] = index
                    return True
        return False

    for index in range(len(wanted)):
        place(index, set())
    return pairs


def in_order(wanted: Sequence[ExpectedCall], made: Sequence[Made]) -> bool:
    rest = iter(made)
    return all(any(same_call(expected, call) for call in rest) for expected in wanted)
