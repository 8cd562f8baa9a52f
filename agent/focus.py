"""What a conversation is about now, as it is kept from one round to the next."""

from dataclasses import dataclass, field
from typing import Any

from conversations.models import Conversation


@dataclass
class Focus:
    is_set: bool = False
    """Whether any message has been routed."""
    scenes: list[str] = field(default_factory=list)
    """Those whose instructions apply."""
    offered: list[str] = field(default_factory=list)
    found: list[str] = field(default_factory=list)
    """Offered because the model asked for them. They stay for as long as the scene does."""
    scores: dict[str, float] = field(default_factory=dict)
    carried: dict[str, Any] = field(default_factory=dict)
    """The router's own note of the earlier messages."""
    choices: dict[str, str] = field(default_factory=dict)
    """While the customer is being asked: each button's text, and its scene."""
    chosen: str = ""
    """The scene of the button that was pressed, until a round has acted on it."""
    recalled: list[str] = field(default_factory=list)
    """The ids of the memories in the prompt."""

    @classmethod
    def of(cls, conversation: Conversation) -> "Focus":
        return cls(**conversation.focus)

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}
