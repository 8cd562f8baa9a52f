"""What becomes of the buttons that ask which scene a message is about."""

from dataclasses import replace

from agent.focus import Focus
from conversations.log import Log
from conversations.models import Conversation, Readers
from tools.provenance import fold
from tools.results import dumps


def take_answer(log: Log, text: str) -> Readers:
    """Before a customer's message is added. Returns who is to read it.

    A choice only routes the message before it, which the model is then shown alone.
    """
    conversation = log.conversation
    focus = Focus.of(conversation)
    if not focus.choices:
        if focus.chosen and not conversation.turn_is_live:  # Its turn was stopped, or failed.
            close_question(conversation)
        return Readers.BOTH
    scenes = {fold(label).strip(): scene for label, scene in focus.choices.items()}
    close_question(conversation, chosen := scenes.get(fold(text).strip(), ""))
    if chosen:
        return Readers.CUSTOMER
    # "The second one" would mean nothing without the question.
    log.tell_model(f"The customer was asked which of these it is about: {dumps([*focus.choices])}")
    return Readers.BOTH


def close_question(conversation: Conversation, chosen: str = "") -> None:
    conversation.focus = replace(Focus.of(conversation), choices={}, chosen=chosen).as_json()
