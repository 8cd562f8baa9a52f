"""How much of the product the cases watch over."""

from dataclasses import dataclass

from evals.models import Purpose, Result, Run, RunState, StoredCase
from evals.scoring.verdicts import Outcome


@dataclass(frozen=True)
class Coverage:
    kinds: frozenset[str]
    """Which of `unit`, `flow` and `boundary` have a case."""
    last_run_version: int | None
    """The live catalog version that the last finished run tested."""
    untested: int
    """The cases that no run has judged with that version and a model."""


def coverage() -> Coverage:
    runs = Run.objects.filter(
        state=RunState.DONE, drafts=None, purpose__in=(Purpose.CASES, Purpose.DEPLOY)
    )
    version = runs.order_by("-finished_at").values_list("version", flat=True).first()
    results = Result.objects.filter(run__in=runs.filter(version=version or 0).exclude(model=""))
    judged = results.exclude(outcome__in=(Outcome.ERROR, Outcome.SKIPPED)).filter(
        case__isnull=False
    )
    return Coverage(
        frozenset(StoredCase.objects.values_list("kind", flat=True).distinct()),
        version,
        StoredCase.objects.exclude(pk__in=judged.values("case")).count(),
    )
