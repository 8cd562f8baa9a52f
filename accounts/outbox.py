"""Notices for the outside world. Each is stored with its cause, and sent later until it arrives."""

from datetime import timedelta
from enum import StrEnum
from typing import Any

from django.conf import settings
from django.utils import timezone

from accounts.models import OutgoingNotice


class Topic(StrEnum):
    HANDOFF = "conversation.handed_off"
    APPROVAL = "call.awaiting_approval"
    UNKNOWN = "call.outcome_unknown"
    BREAKER = "breaker.opened"
    STAFF_REPLIED = "conversation.staff_replied"
    PASSWORD_RESET = "password.reset_requested"


def for_staff(topic: Topic, **data: Any) -> list[OutgoingNotice]:
    """Unsaved notices, one for each channel that is set up. `data` must hold nobody's words."""
    channels = {"webhook": settings.WEBHOOK_URL, "email": settings.SENDS_EMAIL}
    return [
        OutgoingNotice(channel=channel, topic=topic, data=data)
        for channel, is_set_up in channels.items()
        if is_set_up
    ]


def for_customer(conversation_id: object) -> list[OutgoingNotice]:
    """Held back for a while, in case the customer is there to read the news."""
    if not settings.SENDS_EMAIL:
        return []
    due_at = timezone.now() + timedelta(seconds=settings.EMAIL_DELAY)
    data = {"conversation": str(conversation_id)}
    return [OutgoingNotice(channel="email", topic=Topic.STAFF_REPLIED, data=data, due_at=due_at)]
