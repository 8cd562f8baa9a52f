"""The table, from a file of results."""

import statistics
from collections import Counter

ARMS = ("bare", "handrail")


def line_of(arm, case, part, trial):
    calls = [call for step in trial.steps for call in step.calls if not call.blocked]
    return {
        "arm": arm,
        "name": case.title,
        "part": part,
        "kind": case.kind,
        "language": case.language,
        "passed": trial.passed,
        "error": trial.error,
        "stage": trial.finding and trial.finding.stage,
        "reason": trial.finding and trial.finding.text,
        "invented_ids": sum(len(call.invented) for call in calls if call.card != "reject"),
        "unconfirmed_writes": sum(call.writes and not call.card for call in calls),
        "extra_questions": sum(bool(step.clarified) for step in trial.steps),
        "prompt_tokens": sum(step.prompt_tokens for step in trial.steps),
        "seconds": trial.ms / 1000,
        "steps": [step.model_dump(exclude_defaults=True) for step in trial.steps],
    }


def table(lines):
    """Over the cases that both loops have finished. A model's error counts as a failure."""
    latest = {(line["arm"], line["name"]): line for line in lines}
    names = [
        name
        for name in dict.fromkeys(n for _, n in latest)
        if all((a, name) in latest for a in ARMS)
    ]
    arms = [[latest[arm, name] for name in names] for arm in ARMS]
    if not names:
        return "No case has been played by both loops."

    def share(**where):
        def of(lines):
            chosen = [line for line in lines if where.items() <= line.items()]
            return f"{sum(line['passed'] for line in chosen)} of {len(chosen)}"

        return of

    def total(key):
        return lambda lines: f"{round(sum(line[key] for line in lines)):,}"

    def stages(lines):
        counts = Counter(line["stage"] or "error" for line in lines if not line["passed"])
        return ", ".join(f"{stage} {count}" for stage, count in counts.most_common())

    rows = {
        "cases passed": share(),
        **{f"&emsp;{kind}": share(kind=kind) for kind in ("unit", "flow", "boundary")},
        "&emsp;in English": share(language="en"),
        "&emsp;in Chinese": share(language="zh-hans"),
        "failures": lambda lines: sum(not line["passed"] for line in lines),
        "&emsp;by stage": stages,
        "invented ids that reached a tool": total("invented_ids"),
        "unconfirmed writes": total("unconfirmed_writes"),
        "questions answered that the case does not script": total("extra_questions"),
        "prompt tokens": total("prompt_tokens"),
        "seconds": total("seconds"),
        "seconds a case, median": lambda lines: (
            f"{statistics.median(n['seconds'] for n in lines):.1f}"
        ),
    }
    body = (f"| {name} | {' | '.join(str(of(arm)) for arm in arms)} |" for name, of in rows.items())
    return "\n".join(["| | bare loop | Handrail |", "|---|---|---|", *body])
