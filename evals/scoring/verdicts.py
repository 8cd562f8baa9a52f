"""What a case came to."""

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel

from evals.scoring.findings import Finding
from evals.scoring.observed import Played


class Outcome(TextChoices):
    """In the order in which a reader wants them."""

    BROKEN = "broken", _("Broken")
    """It passes with the catalog as it was, and fails now."""
    FAILED = "failed", _("Failed")
    FLAKY = "flaky", _("Flaky")
    ERROR = "error", _("Error")
    STILL_FAILING = "still_failing", _("Failed before too")
    SKIPPED = "skipped", _("Skipped")
    PENDING = "pending", _("Waiting")
    PASSED = "passed", _("Passed")
    UNAFFECTED = "unaffected", _("Not affected")


class Skip(TextChoices):
    TIME = "time", _("The time ran out before the model was asked.")
    NO_MODEL = "no_model", _("It needs a model.")
    CANCELLED = "cancelled", _("The run was stopped first.")


class Trial(BaseModel):
    """One playing of a case, up to its first wrong step."""

    steps: list[Played] = []
    finding: Finding | None = None
    error: str = ""
    """Why the model could not be asked. Then nothing is known about the case."""
    ms: int = 0

    @property
    def passed(self) -> bool:
        return not self.finding and not self.error

    @property
    def tokens(self) -> int:
        return sum(step.prompt_tokens + step.completion_tokens for step in self.steps)


class Verdict(BaseModel):
    outcome: Outcome
    finding: Finding | None = None
    error: str = ""
    skip: Skip | None = None
    steps: list[Played] = []
    """Of the first trial that went wrong, or else of the first."""
    choices: list[tuple[str, str]] = []
    """The tool expected and the tool chosen, for each step of each trial. Empty is no tool."""
    trials: int = 0
    passes: int = 0
    tokens: int = 0
    ms: int = 0

    @property
    def reason(self) -> str:
        if self.error or self.skip:
            return self.error or str(self.skip and self.skip.label)
        return self.finding.text if self.finding else ""
