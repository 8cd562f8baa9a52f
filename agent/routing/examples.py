"""Adding examples to the draft of a tool or a scene."""

import re

from django.utils.translation import gettext as _

from accounts.errors import NotFound, Refusal
from accounts.models import User
from accounts.permissions import require_admin
from storage.fields import storable
from tools.catalog_store import catalog_lock
from tools.editing import drafts
from tools.editing.pending import Pending
from tools.layers import Fields, Key

MAX_LENGTH = 500

_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", re.ASCII)
_NUMBER = re.compile(r"\d(?:[ -]?\d){3,}")


def add_example(*, key: Key, text: str, actor: User) -> str:
    """Returns the text as it was stored."""
    require_admin(actor)
    if not (text := " ".join(storable(text).split())):
        raise Refusal("empty_example", _("Type the message first."))
    if len(text) > MAX_LENGTH:
        message = _("An example can have %(most)d characters at most. Shorten the message first.")
        raise Refusal("example_too_long", message % {"most": MAX_LENGTH})
    text = _without_personal_numbers(text)
    with catalog_lock():
        examples = drafted_fields(Pending.load(), key)["examples"]
        if text.casefold() not in map(str.casefold, examples):
            drafts.save(key=key, fields={"examples": [*examples, text]}, actor=actor)
    return text


def drafted_fields(pending: Pending, key: Key) -> Fields:
    if (fields := pending.fields(key)) is None:
        raise NotFound("no_entry", _("This has been removed since you opened it."))
    return fields


def _without_personal_numbers(text: str) -> str:
    """The catalog keeps its history, and so outlasts the erasure of whoever wrote the message."""
    text = _EMAIL.sub("name@example.com", text)
    return _NUMBER.sub(lambda number: re.sub(r"\d", "0", number[0]), text)
