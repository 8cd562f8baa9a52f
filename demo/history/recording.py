"""The rows of a played conversation, and copies of them at other times."""

import random
import re
import uuid
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import orjson
from django.db.models import Model
from django.utils.translation import gettext as _

from agent.routing.models import Miss
from conversations.models import Conversation, Handoff, LogEntry, Message
from demo.history.playing import Play
from tools.models import StoredResult, ToolCall

# In the order in which they must be stored, with the way from each to its conversation.
TABLES: dict[type[Model], str] = {
    Conversation: "id",
    **dict.fromkeys((Message, ToolCall, LogEntry, Handoff, Miss), "conversation"),
    StoredResult: "call__conversation",
}
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+\+00:00")


class Recording:
    """Kept as text, because ids and times also stand inside events, cards and verdicts."""

    def __init__(self, play: Play) -> None:
        self._waits = play.waits
        tables = [
            list(model._default_manager.filter(**{path: play.conversation_id}).values())
            for model, path in TABLES.items()
        ]
        (conversation,), messages = tables[:2]
        opening = min(messages, key=lambda message: message["position"])["text"]
        conversation["title"] = (_("Sample: %(text)s") % {"text": opening})[:80]
        self._start: datetime = conversation["created_at"]
        self._text = orjson.dumps(tables).decode()

    def copy(self, start: datetime, luck: random.Random) -> Iterator[Model]:
        waits = [(wait, wait.typical_ms * luck.lognormvariate(0, 0.45)) for wait in self._waits]
        ids: defaultdict[str, str] = defaultdict(lambda: str(uuid.uuid4()))

        def moved(found: re.Match[str]) -> str:
            played = datetime.fromisoformat(found[0])
            waited = timedelta(milliseconds=sum(ms for wait, ms in waits if wait.moment <= played))
            return (start + (played - self._start) + waited).isoformat()

        text = _TIME.sub(moved, _ID.sub(lambda found: ids[found[0]], self._text))
        took = {ids[str(wait.row)]: ms for wait, ms in waits if wait.row}
        for model, rows in zip(TABLES, orjson.loads(text), strict=True):
            for row in rows:
                yield model(**_timed(row, took.get(row.get("id"))))


def _timed(row: dict[str, Any], ms: float | None) -> dict[str, Any]:
    if ms is None:
        return row
    if "trace" in row:
        return row | {"trace": row["trace"] | {"ms": round(ms)}}
    return row | {"execution_ms": round(ms, 2)}
