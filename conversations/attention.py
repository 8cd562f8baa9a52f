"""Drawing people's attention to a change, as part of that change."""

from typing import Any

from accounts import audit, outbox
from accounts.models import User
from conversations.log import Log


def audited(log: Log, action: str, actor: User | None, **details: Any) -> None:
    log.batch.insert(audit.entry(action, actor, log.conversation.id, **details))


def alert_staff(log: Log, topic: outbox.Topic, **data: Any) -> None:
    log.concerns_staff = True
    for notice in outbox.for_staff(topic, conversation=str(log.conversation.id), **data):
        log.batch.insert(notice)


def alert_customer(log: Log) -> None:
    """Staff have replied or decided. One e-mail covers all that comes before the customer looks."""
    conversation = log.conversation
    conversation.customer_unread += 1
    if conversation.customer_unread == 1:
        for notice in outbox.for_customer(conversation.id):
            log.batch.insert(notice)
