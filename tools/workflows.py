"""A small state machine for each conversation: which tool may follow which."""

import json
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from tools.errors import Code, DefinitionError, ToolError
from tools.registry import Function, registry

# As stored on a conversation: for each workflow, its "stage" and its "facts" by tool.
Progress = Mapping[str, Any]

# Beside them, under a key that is no workflow's name: the tools that have succeeded.
_SUCCEEDED = ""

_EVENTS = ("confirmed", "failed", "unknown", "rejected", "expired", "cancelled")


@dataclass(frozen=True)
class Fact:
    """A step's latest successful call."""

    arguments: dict[str, Any]
    result: Any


@dataclass(frozen=True)
class Step:
    tool: str
    _: KW_ONLY
    stages: Sequence[str] = ()
    """Where the tool may be called. Empty means anywhere."""
    to: str | None = None
    """The stage after it succeeds."""
    on: Mapping[str, str] = field(default_factory=dict)
    """The stage after it is confirmed, or ends in another way."""
    guard: Function | None = None
    """`guard(ctx, facts, **arguments)` raises a ToolError if the call may not go ahead."""

    def allows(self, stage: str) -> bool:
        return not self.stages or stage in self.stages


@dataclass(frozen=True)
class Workflow:
    name: str
    start: str
    steps: dict[str, Step]

    def stage(self, progress: Progress) -> str:
        stage: str = progress.get(self.name, {}).get("stage", self.start)
        return stage if stage in self.stages() else self.start  # A deploy may have removed it.

    def stages(self) -> set[str]:
        ends = (stage for step in self.steps.values() for stage in (step.to, *step.on.values()))
        return {self.start, *filter(None, ends)}

    def facts(self, progress: Progress) -> dict[str, Fact]:
        stored = progress.get(self.name, {}).get("facts", {})
        return {tool: Fact(**fact) for tool, fact in stored.items()}

    def require(
        self, step: Step, progress: Progress, shown_name: Callable[[str], str], *, confirmed: bool
    ) -> None:
        stage = self.stage(progress)
        if step.allows(stage) or (confirmed and stage == step.on.get("confirmed")):
            return
        route = [shown_name(tool) for tool in self._route(stage, step)]
        raise ToolError(
            Code.PRECONDITION_FAILED,
            f"{shown_name(step.tool)} cannot be called yet: {self.name} is at the stage {stage}.",
            suggestion=f"First call {', then '.join(route)}." if route else None,
            alternatives=route[:1],
        )

    def _route(self, stage: str, goal: Step) -> list[str]:
        """The fewest calls that lead from this stage to one where the step is allowed."""
        routes: dict[str, list[str]] = {stage: []}
        pending = deque([stage])
        while pending:
            if goal.allows(here := pending.popleft()):
                return routes[here]
            for step in self.steps.values():
                if step.to and step.to not in routes and step.allows(here):
                    routes[step.to] = [*routes[here], step.tool]
                    pending.append(step.to)
        return []


def workflow(name: str, *, start: str, steps: Sequence[Step]) -> None:
    flow = Workflow(name, start, {step.tool: step for step in steps})
    if not name:
        raise DefinitionError("A workflow needs a name.")
    if len(flow.steps) < len(steps):
        raise DefinitionError(f"Workflow {name}: a tool may have only one step.")
    for step in steps:
        if isinstance(step.stages, str) or set(step.stages) - flow.stages():
            raise DefinitionError(
                f"Workflow {name}: {step.tool} needs a list of stages from {sorted(flow.stages())}."
            )
        if set(step.on) - set(_EVENTS):
            raise DefinitionError(f"Workflow {name}: `on` takes only {', '.join(_EVENTS)}.")
    registry.workflows[name] = flow


def steps_of(tool: str) -> Iterator[tuple[Workflow, Step]]:
    return ((flow, flow.steps[tool]) for flow in registry.workflows.values() if tool in flow.steps)


def has_succeeded(progress: Progress, tool: str) -> bool:
    return tool in progress.get(_SUCCEEDED, ())


def advance(progress: Progress, tool: str, event: str, arguments: Any, result: Any) -> Progress:
    """The progress after something has happened to a call. The one given is not changed."""
    if event == "succeeded" and not has_succeeded(progress, tool):
        progress = {**progress, _SUCCEEDED: [*progress.get(_SUCCEEDED, ()), tool]}
    for flow, step in steps_of(tool):
        stage = step.to if event == "succeeded" else step.on.get(event)
        facts = progress.get(flow.name, {}).get("facts", {})
        if event == "succeeded":
            with suppress(ValueError, TypeError):
                result = json.loads(result)
            facts = facts | {tool: {"arguments": arguments, "result": result}}
        if stage == flow.start:
            facts = {}
        progress = {**progress, flow.name: {"stage": stage or flow.stage(progress), "facts": facts}}
    return progress
