"""Which scene a message is about, given the conversation so far, and how sure that is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from agent.routing.cues import Message
from agent.routing.evidence import Evidence
from agent.routing.lexical import Scores
from agent.routing.result import Decision, Memory
from agent.routing.scope import Scope
from tools.specs import GENERAL_SCENE

# The head start of the subject so far, and what the message multiplies it by.
HEAD_START = 0.08
WEAK_EVIDENCE = 4.5
POINTS_BACK = 1.4
ASKS_ANEW = 0.1
# What a message with no subject of its own counts for, and the head start against it.
REPLY_SHARE = 0.25
REPLY_HEAD_START = 0.5
# The lead that a scene needs in one part of a message, to be taken up beside the best one.
SECOND_SCENE = 0.15
TOO_CLOSE = 0.02
TOO_CLOSE_BY_WORDS = 0.06
_MOST_OPTIONS = 3


@dataclass(frozen=True)
class Subject:
    decision: Decision
    scores: Scores
    """For each scene, with its head start."""
    active: list[int]
    options: list[int]
    own: Scores
    """For each document, what this message counts for."""
    head_start: float
    is_reply: bool


def find_subject(
    scope: Scope, message: Message, evidence: Evidence, memory: Memory, chosen: int | None
) -> Subject:
    before = remembered(memory.get("scenes", {}), scope.scene_at)
    fits = bool(evidence.fits[0].any())
    # `yes` fits a catalog that has a tool for it, but in a conversation it is an answer.
    is_reply = bool(before.any()) and not (fits and message.has_subject)
    head_start = REPLY_HEAD_START if is_reply else _head_start(message, evidence)
    own = evidence.overall() * (REPLY_SHARE if is_reply else 1)
    alone = scope.scene_scores(own)
    scores = alone + head_start * before
    if chosen is not None:
        scores[chosen] = max(scores[chosen], np.delete(scores, chosen).max(initial=0) + HEAD_START)
    best = int(scores.argmax())
    active, options = [best], []
    decision: Decision = "offer"
    if chosen is None:
        if _needs_nothing(message, evidence, is_reply):
            decision = "none"
        elif not is_reply and fits:
            active += _second_scene(scope, evidence, alone, best)
            if len(active) == 1 and evidence.is_clear and not memory.get("asked"):
                options = _rivals(scope, evidence, scores, before)
                decision = "clarify" if options else "offer"
    return Subject(decision, scores, active, options, own, head_start, is_reply)


def remembered(weights: Mapping[str, float], places: Mapping[str, int]) -> Scores:
    """Names that a publish has taken away since are passed over."""
    values = np.zeros(len(places), np.float32)
    for name, weight in weights.items():
        if name in places:
            values[places[name]] = weight
    return values


def _head_start(message: Message, evidence: Evidence) -> float:
    wording = ASKS_ANEW if message.asks_anew else POINTS_BACK if message.points_back else 1
    is_vague = not evidence.is_clear and message.could_be_a_reply
    return HEAD_START * wording * (WEAK_EVIDENCE if evidence.is_crude or is_vague else 1)


def _needs_nothing(message: Message, evidence: Evidence, is_reply: bool) -> bool:
    if not message.text:
        return True
    if message.is_pleasantry:
        # Unless the catalog is made for small talk, its closest tool is so by chance.
        return is_reply or not (evidence.is_clear and evidence.fits[0].any())
    if evidence.fits[0].any() or not message.has_subject:
        return False
    return not (is_reply and (message.could_be_a_reply or evidence.fits.any()))


def _second_scene(scope: Scope, evidence: Evidence, alone: Scores, best: int) -> list[int]:
    """One that a part of the message is clearly about, or that only the head start kept out."""
    parts = scope.scene_scores(evidence.scores[1:])[evidence.fits[1:].any(axis=1)]
    if len(parts) and (lead := (parts - parts[:, [best]]).max(axis=0)).max() >= SECOND_SCENE:
        return [int(lead.argmax())]
    return [int(alone.argmax())] if alone.max() - alone[best] > TOO_CLOSE else []


def _rivals(scope: Scope, evidence: Evidence, scores: Scores, before: Scores) -> list[int]:
    margin = TOO_CLOSE if evidence.method == "embedding" else TOO_CLOSE_BY_WORDS
    close = np.flatnonzero(scores > scores.max() - margin)
    if not 1 < len(close) <= _MOST_OPTIONS or before[close].max() > 0.5:
        return []
    close = close[scope.scene_scores(evidence.fits[0].astype(np.float32))[close] > 0]
    # There is nothing to ask if the scenes share the tool that would be used.
    tools = evidence.scores[0][scope.tool_rows] + scope.holds[close].any(axis=0)
    if len(close) < 2 or (len(tools) and scope.holds[close, tools.argmax()].all()):
        return []
    if any(scope.scenes[at] == GENERAL_SCENE for at in close):
        return []  # Its name would mean nothing on a button.
    return sorted(map(int, close), key=lambda at: -scores[at])
