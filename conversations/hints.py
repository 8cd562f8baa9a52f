"""What processes tell each other. A hint may be lost or doubled: the database is the truth."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Change:
    """A transaction on a conversation has committed."""

    conversation_id: str
    fence: int
    runnable: bool
    events: list[dict[str, Any]]
    for_staff: bool = False


@dataclass(slots=True)
class Delta:
    """The model has written more of a reply. `offset` counts code points."""

    conversation_id: str
    fence: int
    message_id: str
    offset: int
    text: str


Hint = Change | Delta
