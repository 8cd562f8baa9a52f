"""When each turn and call changed state. The event log has that, so nothing else records it."""

from collections import defaultdict
from datetime import datetime

from django.db.models import Q

from conversations.models import LogEntry, TurnState

Changes = list[tuple[str, datetime]]

_LIVE = (TurnState.RUNNING, TurnState.WAITING)


def changes_by_id(where: Q) -> defaultdict[str, Changes]:
    """Each turn's and call's states, with the time at which each began."""
    found: defaultdict[str, Changes] = defaultdict(list)
    wanted = Q(events__contains='"type":"turn"') | Q(events__contains='"type":"call"')
    entries = LogEntry.objects.filter(where, wanted).order_by("last_seq")
    for events, at in entries.values_list("events", "created_at"):
        for event in events:
            if event["type"] in ("turn", "call"):
                states, state = found[event["data"]["id"]], event["data"]["state"]
                if not states or states[-1][0] != state:  # An edited card is announced again.
                    states.append((state, at))
    return found


def ending_of(turn: Changes) -> tuple[str, datetime | None]:
    """A turn's state and, unless it is live, when it ended."""
    state, at = turn[-1] if turn else ("", None)
    return state, None if state in _LIVE else at
