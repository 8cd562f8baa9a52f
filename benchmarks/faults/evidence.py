"""All that a run leaves behind for the judge."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from benchmarks.faults.ledger import Run
from tests.support.people import ENDED

Event = dict[str, Any]


@dataclass
class Click:
    decision: str
    sent: float
    statuses: list[int | None] = field(default_factory=list)
    """One for each attempt. None where no answer came, so it may or may not have counted."""


@dataclass
class Visit:
    """One conversation, as its customer experienced it and as the site has it at the end."""

    id: str
    user: str
    accepted: list[str] = field(default_factory=list)
    clicks: dict[str, Click] = field(default_factory=dict)
    seen: list[Event] = field(default_factory=list)
    stored: list[Event] = field(default_factory=list)
    gave_up: bool = False

    @property
    def cards(self) -> dict[str, Event]:
        return latest(self.stored, "card")


@dataclass
class Evidence:
    runs: list[Run]
    visits: list[Visit]
    deaths: dict[int, float]
    """When each killed process was last known to be alive."""
    landed: Counter[str]
    refusals: list[str]

    @property
    def approved(self) -> int:
        clicks = (click for visit in self.visits for click in visit.clicks.values())
        return sum(click.decision == "approve" for click in clicks)


def latest(events: list[Event], kind: str) -> dict[str, Event]:
    return {event["data"]["id"]: event["data"] for event in events if event["type"] == kind}


def live_turns(events: list[Event]) -> list[str]:
    return [turn["id"] for turn in latest(events, "turn").values() if turn["state"] not in ENDED]


def arguments_on(card: Event) -> dict[str, str]:
    return {shown["name"]: shown["value"] for shown in card["fields"]}
