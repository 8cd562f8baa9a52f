"""Whether this process's model can answer yet. Only one that Handrail starts itself has to load."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ModelStatus:
    state: Literal["ready", "loading", "failed", "not_set"] = "ready"
    message: str = ""
    progress: float | None = None
    """From 0 to 1, where the step has a known length."""


_current = ModelStatus()


def model_status() -> ModelStatus:
    return _current


def set_model_status(status: ModelStatus) -> None:
    global _current
    _current = status
