"""Which tools are taken for which."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from evals.cases.format import Case
from evals.scoring.observed import Played
from evals.scoring.pairing import pair, same_tool
from evals.scoring.scorer import calls_that_count

Choice = tuple[str, str]


def choices_in(case: Case, steps: list[Played]) -> Iterator[Choice]:
    for step, played in zip(case.script, steps, strict=False):
        wanted, calls = step.expect.wanted, calls_that_count(step.expect, played)
        if step.expect.no_call:
            yield "", calls[0].tool if calls else ""
        pairs = pair(wanted, calls, same_tool)
        yield from ((calls[at].tool, calls[at].tool) for at in pairs)
        spare = (call.tool for at, call in enumerate(calls) if at not in pairs)
        for index, missed in enumerate(wanted):
            if index not in pairs.values():
                yield missed.tool[0], next(spare, "")


@dataclass(frozen=True)
class Cell:
    count: int
    before: int | None


@dataclass(frozen=True)
class Row:
    tool: str
    right: Cell
    wrong: list[Cell]


@dataclass(frozen=True)
class Confusion:
    """A row for each expected tool, and a column for each that was chosen by mistake."""

    columns: list[str]
    rows: list[Row]


def confusion(choices: Iterable[Choice], earlier: Iterable[Choice] | None = None) -> Confusion:
    now, then = Counter(choices), Counter(earlier or ())

    def cell(wanted: str, chosen: str) -> Cell:
        return Cell(now[wanted, chosen], None if earlier is None else then[wanted, chosen])

    columns = sorted({chosen for wanted, chosen in now + then if chosen != wanted})
    rows = [
        Row(
            tool, cell(tool, tool), [Cell(0, None) if c == tool else cell(tool, c) for c in columns]
        )
        for tool in sorted({wanted for wanted, _chosen in now + then})
    ]
    return Confusion(columns, sorted(rows, key=lambda row: -sum(c.count for c in row.wrong)))
