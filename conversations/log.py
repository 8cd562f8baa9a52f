"""The one way to change a conversation: under its lock, with the events that tell of it."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.utils import timezone, translation

from conversations import bus
from conversations.hints import Change
from conversations.models import Author, Conversation, Event, Message, Readers, TurnState
from conversations.reading import NoConversation
from storage import rows
from storage.fields import storable

_COLUMNS = [field.attname for field in Conversation._meta.concrete_fields]


class Log:
    """A locked conversation. What is added to it, or set on its row, is written on exit."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self._before = {name: getattr(conversation, name) for name in _COLUMNS}
        self._messages: list[Message] = []
        self._events: list[Event] = []

    def emit(self, kind: str, /, **data: Any) -> None:
        conversation = self.conversation
        conversation.seq += 1
        self._events.append(
            Event(conversation_id=conversation.id, seq=conversation.seq, type=kind, data=data)
        )

    def add_message(self, role: Author, text: str, **fields: Any) -> Message:
        conversation = self.conversation
        message = Message(
            conversation_id=conversation.id,
            position=conversation.message_count,
            turn_id=conversation.turn_id,
            role=role,
            text=storable(text),
            **fields,
        )
        conversation.message_count += 1
        self._messages.append(message)
        if message.text.strip() and message.readers != Readers.MODEL:
            echo = {"client_id": message.client_id} if message.client_id else {}
            self.emit("message", id=str(message.id), role=role, text=message.text, **echo)
        return message

    def notify(self, text: str, **fields: Any) -> Message:
        """Tell the customer something in the product's own voice."""
        return self.add_message(Author.NOTICE, text, readers=Readers.CUSTOMER, **fields)

    def tell_model(self, text: str) -> None:
        """Add a line to the next prompt."""
        self.add_message(Author.NOTICE, text, readers=Readers.MODEL)

    def open_turn(self) -> None:
        """Give the model a full allowance of rounds, in the live turn or else a new one."""
        if not self.conversation.turn_is_live:
            self.conversation.turn_id = uuid.uuid4()
        self.conversation.rounds = 0

    def move_turn(self, state: TurnState) -> None:
        """Drop any round in progress. A turn that moves to `running` is free to be leased."""
        conversation = self.conversation
        conversation.fence += 1
        conversation.lease_until = timezone.now()
        if conversation.turn_state != state:
            conversation.turn_state = state
            self.emit("turn", id=str(conversation.turn_id), state=state)

    def _write(self) -> None:
        conversation = self.conversation
        changes = {
            name: value
            for name, before in self._before.items()
            if (value := getattr(conversation, name)) != before
        }
        if not changes:
            return
        rows.change(conversation, {}, **changes, updated_at=timezone.now())
        rows.insert(self._messages)
        rows.insert(self._events)
        hint = Change(
            conversation_id=str(conversation.id),
            fence=conversation.fence,
            runnable="fence" in changes and conversation.turn_state == TurnState.RUNNING,
            events=[event.as_json() for event in self._events],
        )
        transaction.on_commit(lambda: bus.publish(hint), robust=True)


@contextmanager
def locked(conversation_id: uuid.UUID | str) -> Iterator[Log]:
    """Open a transaction on the conversation. Take this lock before any other."""
    with transaction.atomic():
        found = rows.select(Conversation, id=conversation_id, lock=True)
        if not found:
            raise NoConversation
        log = Log(found[0])
        with translation.override(log.conversation.language):
            yield log
        log._write()
