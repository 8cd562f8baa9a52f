"""A conversation's language, which its notices, cards and e-mails are worded in."""

from django.utils import translation

from accounts.models import User
from conversations.log import locked
from conversations.models import Conversation


def follow_language(*, conversation: Conversation, actor: User) -> None:
    """Word what comes next in the language that its customer now reads. The past stays as it is."""
    language = translation.get_language()
    if conversation.owner_id == actor.pk and language and language != conversation.language:
        with locked(conversation.id) as log:
            log.conversation.language = language
