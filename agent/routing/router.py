"""The router's public surface. It needs no database, and every function is thread-safe."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from agent.routing.terms import overlap, spell_out, terms
from tools.catalog import Catalog, Tool

MAX_TOOLS = 8
MAX_CHARS = 1000

Scored = list[tuple[str, float]]
Memory = dict[str, Any]


@dataclass(frozen=True)
class Route:
    decision: Literal["offer", "clarify", "none"]
    scene: str = ""
    """The best guess, whatever the decision."""
    scenes: Scored = field(default_factory=list)
    tools: Scored = field(default_factory=list)
    """Best first, with their companions."""
    offered: list[str] = field(default_factory=list)
    """The same tools, in an order that holds while the subject does, so that prompt caches hit."""
    active: list[str] = field(default_factory=list)
    """The scenes whose instructions apply: one, or two for a request that spans both."""
    options: list[str] = field(default_factory=list)
    """The scenes to ask about, when the decision is `clarify`."""
    method: Literal["embedding", "lexical", "all"] = "lexical"
    ms: float = 0.0
    memory: Memory = field(default_factory=dict)
    """JSON to give back with the conversation's next message."""


def _usable(catalog: Catalog, role: str, runnable_only: bool = True) -> list[Tool]:
    allowed = catalog.allowed(role)
    return [
        tool
        for tool in catalog.tools.values()
        if tool.name in allowed and tool.enabled and (tool.can_run or not runnable_only)
    ]


def _rank(tools: list[Tool], text: str) -> Scored:
    query = terms(text[:MAX_CHARS])
    specs = (tool.spec for tool in tools)
    scored = [
        (s.name, overlap(query, terms(" ".join([spell_out(s.name), s.description, *s.examples]))))
        for s in specs
    ]
    return sorted(scored, key=lambda item: -item[1])


def is_small(catalog: Catalog, role: str) -> bool:
    """Whether all of this role's tools can be offered at once, so that routing gains nothing."""
    return len(_usable(catalog, role)) <= MAX_TOOLS


def route(
    catalog: Catalog,
    role: str,
    text: str,
    memory: Memory | None = None,
    *,
    scene: str = "",
    runnable_only: bool = True,
) -> Route:
    """Route one message. `scene` is one that the customer has just chosen."""
    started = time.perf_counter()
    before = (memory or {}).get("tools", {})
    ranked = _rank(_usable(catalog, role, runnable_only), text)
    scores = {name: score + 0.35 * before.get(name, 0) for name, score in ranked}
    scenes = [
        (spec.name, max((scores.get(name, 0.0) for name in spec.tools), default=0.0))
        for spec in catalog.scenes_for(role)
    ]
    scenes.sort(key=lambda item: (item[0] != scene, -item[1]))
    best = scenes[0][0] if scenes else ""
    inside = catalog.scenes[best].tools if best else []
    tools = sorted(scores.items(), key=lambda item: (item[0] not in inside, -item[1]))[:MAX_TOOLS]
    return Route(
        decision="offer" if scene or any(score for _, score in tools) else "none",
        scene=best,
        scenes=scenes[:MAX_TOOLS],
        tools=tools,
        offered=[name for name in catalog.tools if name in dict(tools)],
        active=[best] if best else [],
        ms=(time.perf_counter() - started) * 1000,
        memory={"tools": dict(tools)},
    )


async def route_off_loop(
    catalog: Catalog,
    role: str,
    text: str,
    memory: Memory | None = None,
    *,
    scene: str = "",
    runnable_only: bool = True,
) -> Route:
    work = partial(route, catalog, role, text, memory, scene=scene, runnable_only=runnable_only)
    return await asyncio.to_thread(work)


def search(catalog: Catalog, role: str, query: str, exclude: Iterable[str] = ()) -> Scored:
    """The tools that best match what the model is looking for. It may block: keep it off loops."""
    left_out = set(exclude)
    ranked = _rank([tool for tool in _usable(catalog, role) if tool.name not in left_out], query)
    return [(name, score) for name, score in ranked[:MAX_TOOLS] if score]


def similarity(query: str, texts: Sequence[str]) -> list[float]:
    """How much of its wording each text shares with the query, from 0 to 1. It loads no model."""
    asked = terms(query[:MAX_CHARS])
    return [min(overlap(asked, terms(text[:MAX_CHARS])), 1.0) for text in texts]
