"""Where an identifier came from. This catches invented ids; it is not authorization."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from tools.arguments import leaves
from tools.identifiers import looks_like_identifier

_DASHES = dict.fromkeys(map(ord, "‐‑‒–−"), "-")
# Models add "#", "#W" or "ORD-" to the number that a customer typed. A longer prefix, or one
# with an underscore, is how they invent "credit_card_7334" from "my card ending in 7334".
_PREFIXED_NUMBER = re.compile(r"([a-z]{1,5}-|[a-z]{1,3})?([0-9]{4}[0-9-]*)")
# Words of the request that models put where an id should be.
_PLACEHOLDERS = frozenset(
    "account all customer current first it item last latest me my n/a none null number order "
    "previous recent string that the this unknown user".split()
)
_LETTERS_THEN_DIGITS = re.compile(r"([a-z]+)[- ]?(\d.*)")
_GOES_ON = re.compile(r"_?[a-z0-9]|[-.][a-z]*\d")
_EMAIL_GOES_ON = re.compile(r"[-_.+]?[a-z0-9]")
_LOOK_AROUND = 40


@dataclass(frozen=True)
class Source:
    """Text from which an identifier may be taken."""

    kind: Literal["customer", "operator", "result"]
    reference: str
    """The id of the message or call."""
    text: str
    arguments: Any = None
    """For a result, its call's arguments: what it merely echoes, it does not vouch for."""

    def holds(self, value: str) -> bool:
        bare = _bare(value)
        if bare in _PLACEHOLDERS or (
            looks_like_identifier(value) and bare.replace("_", "").isalpha()
        ):
            return False
        if self.kind == "result":
            return _has_token(self._plain, bare) and not self._echoes(bare)
        typed = any(_has_token(self._plain, spelling) for spelling in _typed_spellings(bare))
        return typed or _has_its_number(self._plain, bare)

    def _echoes(self, value: str) -> bool:
        return any(_has_token(fold(text), value) for text in _echoable(self.arguments))

    @cached_property
    def _plain(self) -> str:
        if self.kind == "result":
            try:
                # In JSON text, an escape such as \n would run into the token after it.
                return fold("\n".join(leaves(json.loads(self.text))))
            except (ValueError, RecursionError):
                pass
        return fold(self.text)


def find_source(value: str, sources: Iterable[Source]) -> Source | None:
    return next((source for source in sources if source.holds(value)), None)


def plain(text: str) -> str:
    """Text with full-width forms, other scripts' digits and dashes as their ASCII equivalents."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text).translate(_DASHES)
    changes: dict[int, str | None] = {}
    for character in set(text):
        if character.isdecimal():
            changes[ord(character)] = str(unicodedata.decimal(character))
        elif unicodedata.category(character) == "Cf":  # Zero-width and direction marks.
            changes[ord(character)] = None
    return text.translate(changes)


def fold(text: str) -> str:
    return plain(text).casefold()


def _bare(value: str) -> str:
    folded = fold(value).strip()
    return folded.lstrip("#") or folded


def _echoable(value: Any, name: str = "") -> Iterator[str]:
    """A small number such as `limit=5` is no attempt at an id, and the result's id 5 is real."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else ((name, item) for item in value)
        for key, item in items:
            yield from _echoable(item, key)
    elif not isinstance(value, int) or value >= 1000 or looks_like_identifier(name):
        yield str(value)


def _typed_spellings(bare: str) -> Iterator[str]:
    """The ways a person might have written this identifier."""
    yield bare
    if match := _LETTERS_THEN_DIGITS.fullmatch(bare):
        for separator in ("", " ", "-", "#", " #"):
            yield separator.join(match.groups())


def _has_its_number(text: str, bare: str) -> bool:
    """Whether its number was typed, and not with the prefix of some other kind of thing."""
    if not (match := _PREFIXED_NUMBER.fullmatch(bare)) or match[2] not in text:
        return False
    ours, number = (match[1] or "").rstrip("-"), match[2]
    for typed in re.finditer(rf"(?<![a-z0-9])(?:([a-z]{{1,12}})-?)?{number}(?!@)", text):
        same_kind = not typed[1] or typed[1].startswith(ours)
        if same_kind and _has_token(text, typed[0]):
            return True
    return False


def _has_token(text: str, token: str) -> bool:
    start = text.find(token) if token else -1
    while start >= 0:
        end = start + len(token)
        before = text[max(0, start - _LOOK_AROUND) : start][::-1]
        after = text[end : end + _LOOK_AROUND]
        if not _continues(token, token[0], before) and not _continues(token, token[-1], after):
            return True
        start = text.find(token, start + 1)
    return False


def _continues(token: str, edge: str, beyond: str) -> bool:
    """Whether the text beyond one edge of the token makes it part of something longer."""
    if not edge.isascii():
        # Chinese and Japanese put no spaces between words; cased scripts do.
        return edge.islower() and beyond[:1].islower()
    if "@" in token:
        return bool(_EMAIL_GOES_ON.match(beyond))
    return edge.isalnum() and bool(_GOES_ON.match(beyond))
