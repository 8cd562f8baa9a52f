"""One message's way through the router: evidence, then the subject, then the tools."""

import math
from collections.abc import Container, Sequence

import numpy as np

from agent.routing.cues import Message
from agent.routing.evidence import weigh
from agent.routing.lexical import Scores
from agent.routing.offer import choose_tools, score_tools
from agent.routing.result import MAX_TOOLS, Memory, Route, Scored
from agent.routing.scope import Scope
from agent.routing.subject import find_subject

# The drop in score over which a scene's or a tool's part in the next head start falls to 1/e.
SCENE_FADE = 0.04
TOOL_FADE = 0.15
FOUND_SHARE = 0.5


def route_message(scope: Scope, text: str, memory: Memory, scene: str) -> Route:
    if not scope.scenes:
        return Route("none")
    message = Message.bounded(text)
    is_bare = bool(memory.get("scenes")) and not message.has_subject
    evidence = weigh(scope, message, words_only=is_bare)
    subject = find_subject(scope, message, evidence, memory, scope.scene_at.get(scene))
    scores = score_tools(scope, subject, memory)
    offered = choose_tools(scope, subject, evidence, scores, memory)
    tools = sorted(((name, float(scores[scope.tool_at[name]])) for name in offered), key=_rank)
    scenes = _best(scope.scenes, subject.scores)[:MAX_TOOLS]
    active = [scope.scenes[at] for at in subject.active]
    # Thanks, or an aside, leaves the subject where it was.
    if subject.decision != "none":
        weights = _fading(scenes, SCENE_FADE)
        total = sum(weights.values())
        memory = {
            "scenes": {name: round(weight / total, 2) for name, weight in weights.items()},
            "tools": _fading(tools, TOOL_FADE),
            "offered": offered,
            "active": active,
            "asked": subject.decision == "clarify",
        }
    options = [scope.scenes[at] for at in subject.options]
    return Route(
        subject.decision,
        active[0],
        scenes,
        tools,
        offered,
        active,
        options,
        evidence.method,
        0,
        memory,
    )


def fit_of_tools(scope: Scope, text: str) -> Scores:
    if not scope.tools:
        return np.zeros(0)
    return weigh(scope, Message.bounded(text), thorough=True).overall()[scope.tool_rows]


def search_tools(scope: Scope, query: str, exclude: Container[str]) -> Scored:
    if not scope.tools:
        return []
    scores = fit_of_tools(scope, query)
    found = ((name, score) for name, score in _best(scope.tools, scores) if name not in exclude)
    # If the best match is already on offer, what is left may have nothing to do with the query.
    least = max(float(scores.max()) * FOUND_SHARE, 0)
    return [(name, score) for name, score in found if score > least][:MAX_TOOLS]


def _best(names: Sequence[str], scores: Scores) -> Scored:
    return [(names[at], float(scores[at])) for at in np.argsort(-scores, kind="stable")]


def _rank(item: tuple[str, float]) -> float:
    return -item[1]


def _fading(ranked: Scored, fade: float) -> dict[str, float]:
    weights = ((name, round(math.exp((score - ranked[0][1]) / fade), 2)) for name, score in ranked)
    return {name: weight for name, weight in weights if weight}
