"""Turns the repeats into medians, spreads and ratios, as data and as Markdown tables."""

import statistics
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from benchmarks.turns.driver import Sample
from benchmarks.turns.rows import ROWS
from benchmarks.turns.stacks import BASELINE

Samples = dict[str, dict[str, list[Sample]]]
"""By row, then by stack."""
Summaries = dict[str, dict[str, dict[str, Any]]]


def summarize(samples: Samples) -> Summaries:
    return {
        row: {name: _summary(row, own, stacks.get(BASELINE)) for name, own in stacks.items()}
        for row, stacks in samples.items()
    }


def tables(summaries: Summaries) -> str:
    parts = [f"Median (lowest-highest) of the repeats:\n\n{_table(summaries, 'value', 1)}"]
    if all(BASELINE in stacks for stacks in summaries.values()):
        parts.append(f"How many times better Handrail is:\n\n{_table(summaries, 'ratio', 2)}")
        for row, stacks in summaries.items():
            details = ", ".join(f"{k} {v:.1f}" for k, v in stacks[BASELINE]["details"].items())
            parts += [f"Handrail's {ROWS[row].title}: {details}"] if details else []
    return "\n\n".join(parts)


def _summary(row: str, own: list[Sample], baseline: list[Sample] | None) -> dict[str, Any]:
    summary: dict[str, Any] = {"value": _spread(sample.value for sample in own)}
    if baseline and baseline is not own:
        # Within a repeat, because the machine's speed drifts from one repeat to the next.
        ratios = [peer.value / ours.value for peer, ours in zip(own, baseline, strict=True)]
        summary["ratio"] = _spread(1 / r if ROWS[row].more_is_better else r for r in ratios)
    summary["details"] = {
        part: statistics.median(sample.details[part] for sample in own) for part in own[0].details
    }
    summary["repeats"] = [asdict(sample) for sample in own]
    return summary


def _spread(values: Iterable[float]) -> dict[str, float]:
    ordered = sorted(values)
    return {"median": statistics.median(ordered), "min": ordered[0], "max": ordered[-1]}


def _table(summaries: Summaries, figure: str, digits: int) -> str:
    names = [name for name, summary in next(iter(summaries.values())).items() if figure in summary]
    lines = [["stack", *(ROWS[row].title for row in summaries)], ["---", *["--:"] * len(summaries)]]
    for name in names:
        cells = (_cell(stacks[name][figure], digits) for stacks in summaries.values())
        lines.append([f"`{name}`", *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(spread: dict[str, float], digits: int) -> str:
    median, low, high = (f"{value:.{digits}f}" for value in spread.values())
    return median if low == high else f"{median} ({low}-{high})"
