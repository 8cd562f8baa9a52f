"""Turning a tool's names and values into text for a customer."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from tools.specs import SceneSpec

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


def translated(text: str) -> str:
    """The catalog holds source strings, which are translated when they are shown."""
    return text and _(text)


def humanize(name: str) -> str:
    """`order_id` and `orderId` both become "Order ID"."""
    words = re.split(r"[\W_]+", _WORD_START.sub(" ", name).lower())
    text = " ".join({"id": "ID", "ids": "IDs"}.get(word, word) for word in words if word)
    return text[:1].upper() + text[1:] or name


def scene_title(scene: SceneSpec) -> str:
    return translated(scene.title) or humanize(scene.name)


def placeholders(template: str) -> set[str]:
    return set(_PLACEHOLDER.findall(template))


def fill(template: str, values: Mapping[str, Any]) -> str:
    """Put values in for `{name}`. Unlike `str.format`, it reaches no attributes and never fails."""
    return _PLACEHOLDER.sub(lambda match: as_text(values.get(match[1])), template)


def as_text(value: Any, *, nested: bool = False) -> str:
    """A JSON value in full, in a form that a person can check."""
    if value is None or value in ("", [], {}):
        return "—"
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, dict):
        parts = [f"{humanize(key)}: {as_text(item, nested=True)}" for key, item in value.items()]
    elif isinstance(value, list):
        parts = [as_text(item, nested=True) for item in value]
        if not nested and any(isinstance(item, dict | list) for item in value):
            return "\n".join(map(as_text, value))
    else:
        return _visible(str(value))
    return f"({', '.join(parts)})" if nested else ", ".join(parts)


def _visible(text: str) -> str:
    """Spell out the characters that could hide or reorder what a card shows."""
    if text.isprintable():
        return text
    return "".join(
        f"<U+{ord(character):04X}>"
        # Persian, Indic scripts and emoji need the two joiners.
        if unicodedata.category(character) in ("Cc", "Cf", "Cs")
        and character not in "\n\t\u200c\u200d"
        else character
        for character in text
    )
