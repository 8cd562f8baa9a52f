"""What the router answers."""

from dataclasses import dataclass, field
from typing import Any, Literal

MAX_TOOLS = 8

Scored = list[tuple[str, float]]
Memory = dict[str, Any]
Decision = Literal["offer", "clarify", "none"]
Method = Literal["embedding", "lexical", "all"]


@dataclass(frozen=True)
class Route:
    decision: Decision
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
    method: Method = "lexical"
    ms: float = 0.0
    memory: Memory = field(default_factory=dict)
    """JSON to give back with the conversation's next message."""
