"""Turns the repeats into medians, spreads and ratios, as data and as a Markdown table."""

import statistics
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from benchmarks.turns.driver import Sample
from benchmarks.turns.stacks import BASELINE, USERS

COLUMNS = {
    "cpu_ms": "CPU ms per turn",
    "cpu_ratio": "CPU / Handrail's",
    "turns_per_second": "turns/s",
    "lone_first_token_ms": "first token ms, 1 user",
    "first_token_ms": f"first token ms, {USERS} users",
}


def summarize(samples: dict[str, list[Sample]]) -> dict[str, dict[str, Any]]:
    return {name: _summarize_stack(own, samples.get(BASELINE)) for name, own in samples.items()}


def table(summaries: dict[str, dict[str, Any]]) -> str:
    header = ["stack", *COLUMNS.values(), "CPU ms by process"]
    rows = [header, ["---"] * len(header)]
    for name, summary in summaries.items():
        parts = ", ".join(f"{part} {ms:.1f}" for part, ms in summary["cpu_ms_by_part"].items())
        rows.append([name, *(_cell(summary, column) for column in COLUMNS), parts])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _summarize_stack(own: list[Sample], baseline: list[Sample] | None) -> dict[str, Any]:
    summary: dict[str, Any] = {
        column: _spread(getattr(sample, column) for sample in own)
        for column in COLUMNS
        if column != "cpu_ratio"
    }
    if baseline:
        # Within a repeat, because the machine's speed drifts from one repeat to the next.
        pairs = zip(own, baseline, strict=True)
        summary["cpu_ratio"] = _spread(peer.cpu_ms / ours.cpu_ms for peer, ours in pairs)
    summary["cpu_ms_by_part"] = {
        part: statistics.median(sample.cpu_ms_by_part[part] for sample in own)
        for part in own[0].cpu_ms_by_part
    }
    summary["repeats"] = [asdict(sample) for sample in own]
    return summary


def _spread(values: Iterable[float]) -> dict[str, float]:
    ordered = sorted(values)
    return {"median": statistics.median(ordered), "min": ordered[0], "max": ordered[-1]}


def _cell(summary: dict[str, Any], column: str) -> str:
    if column not in summary:
        return ""
    digits = 2 if column == "cpu_ratio" else 1
    return "{median:.{0}f} ({min:.{0}f}-{max:.{0}f})".format(digits, **summary[column])
