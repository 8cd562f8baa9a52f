"""A case through the router alone, which needs no model."""

from dataclasses import dataclass

from agent.moves import MOVES
from agent.routing import router
from evals.cases.format import Case, Expect
from evals.scoring.findings import Finding, finding
from tools.catalog import Catalog

# Any edit shifts the scores a little, which may turn a near tie. That is for the model to judge.
_NOISE = 0.03


@dataclass(frozen=True)
class Routed:
    """One step of a case."""

    wanted: list[list[str]]
    """For each call that it expects, the tools that would do."""
    offered: set[str]
    ranked: dict[str, float]
    """Best first, with their scores."""
    scenes: set[str]

    @property
    def first(self) -> str:
        return next(iter(self.ranked), "")

    @property
    def leads(self) -> bool:
        return any(self.first in tools for tools in self.wanted)

    def lead_of(self, one: str, other: str) -> float:
        return self.ranked.get(one, 0) - self.ranked.get(other, 0)

    @property
    def missing(self) -> list[str]:
        return [" / ".join(tools) for tools in self.wanted if not self.offered.intersection(tools)]


@dataclass(frozen=True)
class Changes:
    tools: set[str]
    scenes: set[str]
    assistant: bool

    @classmethod
    def between(cls, before: Catalog, after: Catalog) -> "Changes":
        old, new = (
            {name: (tool.spec, tool.enabled, tool.can_run) for name, tool in catalog.tools.items()}
            for catalog in (before, after)
        )
        scenes = before.scenes.keys() | after.scenes.keys()
        return cls(
            {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)},
            {name for name in scenes if before.scenes.get(name) != after.scenes.get(name)},
            before.assistant != after.assistant,
        )

    def __bool__(self) -> bool:
        return bool(self.tools or self.scenes or self.assistant)


def missing_scene(case: Case, catalog: Catalog) -> Finding | None:
    is_missing = case.scene and not catalog.scene_for(case.scene, case.role)
    return finding("no_scene", scene=case.scene) if is_missing else None


def route_case(case: Case, catalog: Catalog) -> list[Routed]:
    pinned, memory = catalog.scene_for(case.scene, case.role), None
    steps: list[Routed] = []
    fixed = [pinned] if pinned else catalog.scenes_for(case.role)
    for step in case.script:
        route = router.route(catalog, case.role, step.text, memory, scene=case.scene)
        memory = route.memory
        if pinned or router.is_small(catalog, case.role):
            offered = {tool.name for tool in catalog.runnable(fixed)}
            scenes = {scene.name for scene in fixed}
        elif route.decision == "clarify":
            scenes = set(route.options)
            offered = {tool.name for tool in catalog.runnable(catalog.scenes[n] for n in scenes)}
        elif route.decision == "none":  # The list stays as it was.
            offered, scenes = (steps[-1].offered, steps[-1].scenes) if steps else (set(), set())
        else:
            offered, scenes = set(route.offered), set(route.active)
        ranked = {name: score for name, score in route.tools if score > 0 and name in offered}
        steps.append(Routed(_wanted(step.expect), offered, ranked, scenes))
    return steps


def routing_failure(steps: list[Routed]) -> Finding | None:
    for number, step in enumerate(steps, 1):
        if step.missing:
            return finding("not_offered", tool=step.missing[0]).model_copy(update={"step": number})
    return None


def routing_regression(before: list[Routed], after: list[Routed], by: Changes) -> Finding | None:
    """A tool that was offered and is not, or that came first and has been overtaken.

    The order matters even where every tool is offered: it is the one sign, short of asking a
    model, that two descriptions now claim the same request.
    """
    for number, (was, now) in enumerate(zip(before, after, strict=True), 1):
        swing = was.lead_of(was.first, now.first) + now.lead_of(now.first, was.first)
        involved = {was.first, now.first} & by.tools or (was.scenes | now.scenes) & by.scenes
        if was.leads and now.first and not now.leads and involved and swing > _NOISE:
            found = finding("outranked", tool=was.first, other=now.first)
        elif lost := [tools for tools in now.missing if tools not in was.missing]:
            found = finding("not_offered", tool=lost[0])
        else:
            continue
        return found.model_copy(update={"step": number})
    return None


def exposure(before: list[Routed], after: list[Routed], by: Changes) -> int | None:
    """How near the top of a case's tools a change is, or None if the model would see no change."""
    places = [router.MAX_TOOLS] if by.assistant else []
    for was, now in zip(before, after, strict=True):
        places += [at for at, name in enumerate(now.ranked) if name in by.tools]
        if any(by.tools.intersection(tools) for tools in now.wanted):
            places.append(0)
        if was.offered != now.offered or now.offered & by.tools or now.scenes & by.scenes:
            places.append(router.MAX_TOOLS)
    return min(places, default=None)


def _wanted(expect: Expect) -> list[list[str]]:
    return [call.tool for call in expect.wanted if not MOVES.keys() & set(call.tool)]
