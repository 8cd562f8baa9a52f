"""Verdicts for a terminal or for CI: as text, JSON and JUnit XML."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evals.cases.format import Case
from evals.scoring.verdicts import Outcome, Verdict

Judged = Sequence[tuple[Case, Verdict]]

FAILED, ERRED = 1, 2
# What XML cannot hold, which is also what could steer a terminal.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def exit_status(judged: Judged, *, compared: bool) -> int:
    if any(_fails(verdict, compared) for _case, verdict in judged):
        return FAILED
    return ERRED if any(verdict.outcome == Outcome.ERROR for _case, verdict in judged) else 0


def as_lines(judged: Judged) -> Iterator[str]:
    for case, verdict in judged:
        if verdict.outcome not in (Outcome.PASSED, Outcome.UNAFFECTED):
            yield _printable(f"{verdict.outcome.label}: {case.title}")
            yield _printable(f"  {_where(verdict)}{verdict.reason}")
    counts = Counter(verdict.outcome for _case, verdict in judged)
    parts = (f"{counts[outcome]} {outcome.label.lower()}" for outcome in Outcome if counts[outcome])
    yield f"Cases: {', '.join(parts)}. Tokens: {sum(verdict.tokens for _c, verdict in judged):,}."


def as_json(judged: Judged) -> dict[str, Any]:
    counts = Counter(verdict.outcome for _case, verdict in judged)
    outcomes = (outcome for outcome in Outcome if outcome != Outcome.PENDING)
    return {
        "summary": {"total": len(judged)}
        | {outcome.value: counts[outcome] for outcome in outcomes},
        "cases": [
            {
                "name": case.title,
                "kind": case.kind,
                "outcome": verdict.outcome,
                "stage": verdict.finding and verdict.finding.stage,
                "step": verdict.finding and verdict.finding.step,
                "reason": verdict.reason or None,
                **verdict.model_dump(include={"trials", "passes", "tokens", "ms", "steps"}),
            }
            for case, verdict in judged
        ],
    }


def as_junit(judged: Judged, *, compared: bool) -> bytes:
    suite = Element("testsuite", name="handrail", tests=str(len(judged)))
    for case, verdict in judged:
        names = {"name": _printable(case.title), "classname": f"handrail.{case.kind}"}
        test = SubElement(suite, "testcase", names, time=f"{verdict.ms / 1000:.3f}")
        message = _printable(_where(verdict) + verdict.reason)
        if _fails(verdict, compared):
            SubElement(test, "failure", message=message, type=verdict.outcome.value)
        elif verdict.outcome == Outcome.ERROR:
            SubElement(test, "error", message=message)
        elif verdict.outcome not in (Outcome.PASSED, Outcome.UNAFFECTED):
            SubElement(test, "skipped", message=f"{verdict.outcome.label}. {message}")
    for name, tag in {"failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        suite.set(name, str(len(suite.findall(f"testcase/{tag}"))))
    suite.set("time", f"{sum(verdict.ms for _case, verdict in judged) / 1000:.3f}")
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document


def _fails(verdict: Verdict, compared: bool) -> bool:
    """Beside a baseline, only what is newly and steadily wrong counts, as in the publish check."""
    return verdict.outcome in ([Outcome.BROKEN] if compared else [Outcome.FAILED, Outcome.FLAKY])


def _where(verdict: Verdict) -> str:
    found = verdict.finding
    return f"step {found.step}, {found.stage}: " if found and not verdict.error else ""


def _printable(text: str) -> str:
    return _CONTROLS.sub(" ", text)
