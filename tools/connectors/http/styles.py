"""Writing a JSON value in a path, a query, a header or a form."""

import json
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from tools.connectors.specs import Placement, Style

_SEPARATORS = {"space": " ", "pipe": "|", "tab": "\t"}


def as_word(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):  # The schema lets 7.0 pass as an integer, and no service would.
        return str(int(value)) if value.is_integer() else format(Decimal(repr(value)), "f")
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def joined(value: Any, style: Style | None, escape: Callable[[str], str] = str) -> str:
    """As one piece of text. `escape` is applied to each part, and not to what separates them."""
    if style == "json":
        return escape(json.dumps(value, separators=(",", ":")))  # In ASCII, as for a header.
    if isinstance(value, dict):
        link = "=" if style == "pairs" else ","
        parts = [f"{escape(key)}{link}{escape(as_word(item))}" for key, item in value.items()]
    else:
        parts = [
            joined(item, None, escape) if isinstance(item, list) else escape(as_word(item))
            for item in (value if isinstance(value, list) else [value])
        ]
    return (escape(_SEPARATORS[style]) if style in _SEPARATORS else ",").join(parts)


def in_path(name: str, value: Any, place: Placement, escape: Callable[[str], str]) -> str:
    if place.style not in ("label", "matrix"):
        return joined(value, place.style, escape)
    mark, named = (".", "") if place.style == "label" else (";", f"{escape(name)}=")
    if place.explode and isinstance(value, dict):
        return "".join(mark + joined({key: item}, "pairs", escape) for key, item in value.items())
    items = value if place.explode and isinstance(value, list) else [value]
    return "".join(mark + named + joined(item, None, escape) for item in items)


def fields(name: str, value: Any, style: Style | None) -> Iterator[tuple[str, str]]:
    """As the names and values of a query or a form."""
    if style == "brackets":
        yield from _bracketed(name, value)
    elif style not in (None, "repeated"):
        yield name, joined(value, style)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _repeated(key, item)
    else:
        yield from _repeated(name, value)


def _repeated(name: str, value: Any) -> Iterator[tuple[str, str]]:
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, dict | list) for item in items):  # No standard says how.
        return _bracketed(name, value)
    return ((name, as_word(item)) for item in items if item is not None)


def _bracketed(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{name}[{key}]", item)
    elif value is not None:
        yield name, as_word(value)
