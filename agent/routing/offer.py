"""Filling the few places for tools."""

from collections.abc import Iterable

import numpy as np

from agent.routing.dense import Mask
from agent.routing.evidence import Evidence
from agent.routing.lexical import Scores
from agent.routing.result import MAX_TOOLS, Memory
from agent.routing.scope import Scope
from agent.routing.subject import Subject, remembered

# A tool loses this share of the distance by which its scene trails.
SCENE_SHARE = 0.5
# The last message's tools have this share of the subject's head start.
TOOL_SHARE = 0.6
# A tool this close to the best may be the one, so a list that lacks it is not kept.
LIKELY = 0.15
_FEW = 3
_CANDIDATES = 4 * MAX_TOOLS


def score_tools(scope: Scope, subject: Subject, memory: Memory) -> Scores:
    scores: Scores = subject.own[scope.tool_rows]
    if len(scope.scenes) > 1:
        behind = subject.scores.max() - subject.scores
        behind[subject.active] = 0
        scores -= SCENE_SHARE * np.where(scope.holds, behind[:, None], np.inf).min(axis=0)
    before = remembered(memory.get("tools", {}), scope.tool_at)
    return scores + TOOL_SHARE * subject.head_start * before


def choose_tools(
    scope: Scope, subject: Subject, evidence: Evidence, scores: Scores, memory: Memory
) -> list[str]:
    """In the order in which to offer them."""
    if len(scope.tools) <= MAX_TOOLS:
        return list(scope.tools)
    ranked = np.argsort(-scores, kind="stable")
    # The best tool of each scene in play comes first, whatever the others score.
    firsts = [at for scene in subject.active for at in ranked[scope.holds[scene, ranked]][:1]]
    likely = [at for at in ranked[:_FEW] if scores[at] >= scores[ranked[0]] - LIKELY]
    inside = np.asarray(scope.holds[subject.active].any(axis=0))
    # Each request has its turn, or the look-alikes of the best-worded one would take every place.
    asked_for, runners_up = _best_of_parts(scope, evidence, inside)
    likely += asked_for
    before = [name for name in memory.get("offered", ()) if name in scope.tool_at]
    stays = before and scope.scenes[subject.active[0]] in memory.get("active", ())
    if stays and (subject.is_reply or set(_seat(scope, firsts, likely)) <= set(before)):
        return before
    # A scene that fits is offered whole, so that the list holds for as long as the subject.
    whole = ranked[inside[ranked]] if inside.sum() <= MAX_TOOLS else ranked[:0]
    if inside.sum() >= _FEW:
        # A spare place is better empty than filled with a tool that has nothing to do with it.
        related = inside | evidence.fits[:, scope.tool_rows].any(axis=0)
        ranked = ranked[related[ranked]]
    wanted = [*likely, *whole, *ranked[:_FEW], *runners_up, *ranked[:_CANDIDATES]]
    chosen = _seat(scope, firsts, wanted)
    new = sorted(set(chosen).difference(before), key=scope.tool_at.__getitem__)
    return [*(name for name in before if name in chosen), *new]


def _best_of_parts(scope: Scope, evidence: Evidence, inside: Mask) -> list[list[int]]:
    """Each part's best tool, and then each one's second best. The surest come first."""
    if len(evidence.scores) == 1:
        return [[], []]
    parts = np.where(inside, evidence.of_parts()[:, scope.tool_rows], -np.inf)
    turns = []
    for tools in np.argsort(-parts, axis=1, kind="stable")[:, :2].T:
        scores = parts[np.arange(len(parts)), tools]
        turns.append([tools[part] for part in np.argsort(-scores) if scores[part] > -np.inf])
    return turns


def _seat(scope: Scope, firsts: list[int], wanted: Iterable[int]) -> list[str]:
    """A tool comes with its companions or not at all. Only the first may come with fewer."""
    seated = [scope.tools[at] for at in firsts]
    for at in dict.fromkeys([*firsts, *wanted]):
        name = scope.tools[at]
        party = dict.fromkeys([*seated, name, *scope.companions(name, inferred=at in firsts)])
        if len(party) <= MAX_TOOLS or at in firsts:
            seated = list(party)[:MAX_TOOLS]
        if len(seated) == MAX_TOOLS:
            break
    return seated
