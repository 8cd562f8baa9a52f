"""What one web process knows of live conversations: who follows them, and the replies in draft."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from conversations.hints import Change, Delta, Hint

_DRAFT_SECONDS = 600
# An ended draft is remembered briefly, to drop its frames that are still on their way.
_ENDED_SECONDS = 5


@dataclass(slots=True)
class Draft:
    message_id: str
    fence: int
    text: str = ""
    ended: bool = False
    touched: float = field(default_factory=time.monotonic)


class Follower(Protocol):
    def offer(self, hint: Hint) -> None: ...

    def expect(self, seq: int) -> None: ...


class Hub:
    def __init__(self) -> None:
        self.followers: defaultdict[str, set[Follower]] = defaultdict(set)
        self.staff: set[Callable[[str], None]] = set()
        self._drafts: dict[str, Draft] = {}

    def follow(self, conversation_id: str, follower: Follower) -> None:
        self.followers[conversation_id].add(follower)

    def unfollow(self, conversation_id: str, follower: Follower) -> None:
        self.followers[conversation_id].discard(follower)
        if not self.followers[conversation_id]:
            del self.followers[conversation_id]

    def draft(self, conversation_id: str) -> Draft | None:
        """The reply being written, by this process or any other. Safe from any thread."""
        draft = self._drafts.get(conversation_id)
        return draft if draft and not draft.ended else None

    def deliver(self, hint: Hint) -> None:
        if isinstance(hint, Delta):
            self._extend_draft(hint)
        else:
            self._end_draft(hint)
            for tell in self.staff if hint.for_staff else ():
                tell(hint.conversation_id)
        for follower in self.followers.get(hint.conversation_id, ()):
            follower.offer(hint)

    def forget_old_drafts(self) -> None:
        now = time.monotonic()
        self._drafts = {
            conversation_id: draft
            for conversation_id, draft in self._drafts.items()
            if now - draft.touched < (_ENDED_SECONDS if draft.ended else _DRAFT_SECONDS)
        }

    def _extend_draft(self, delta: Delta) -> None:
        draft = self._drafts.get(delta.conversation_id)
        if draft and delta.fence < draft.fence:
            return
        if draft is None or draft.message_id != delta.message_id:
            draft = self._drafts[delta.conversation_id] = Draft(delta.message_id, delta.fence)
        if delta.offset == len(draft.text):
            draft.text += delta.text
            draft.touched = time.monotonic()

    def _end_draft(self, change: Change) -> None:
        draft = self._drafts.get(change.conversation_id)
        if draft is None or change.fence > draft.fence:
            self._drafts[change.conversation_id] = Draft("", change.fence, ended=True)


hub = Hub()
