"""From a call's arguments to a request. They fill its blanks, and can change nothing else."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

import httpx2

from tools.connectors.http.styles import as_word, fields, in_path, joined
from tools.connectors.specs import HEADER_VALUE, SLOT, HttpConnector, Placement
from tools.errors import Code, ToolError

JSON, FORM, MULTIPART = (
    "application/json",
    "application/x-www-form-urlencoded",
    "multipart/form-data",
)
_MAX_TARGET = 16_000

_escape = partial(quote, safe="")


@dataclass(frozen=True)
class _Value:
    argument: str
    place: Placement
    value: Any

    @property
    def name(self) -> str:
        return self.place.name or self.argument

    def refused(self, why: str) -> ToolError:
        return ToolError(Code.INVALID_ARGUMENTS, f"{self.argument} {why}.")


def build_request(
    connector: HttpConnector,
    arguments: dict[str, Any],
    address: str = "http://localhost",
    added_query: dict[str, str] | None = None,
) -> httpx2.Request:
    given: defaultdict[str, list[_Value]] = defaultdict(list)
    for argument, value in arguments.items():
        place = connector.place_of(argument)
        if value is not None or place.to == "body":
            given[place.to].append(_Value(argument, place, value))
    path, _, fixed_query = _fill(connector.path, given["path"]).partition("?")
    taken = {*dict(parse_qsl(fixed_query, keep_blank_values=True)), *(added_query or ())}
    pairs = [*_fields(given["query"], connector, taken), *(added_query or {}).items()]
    query = "&".join(filter(None, [fixed_query, urlencode(pairs, quote_via=quote)]))
    if len(path) + len(query) > _MAX_TARGET:
        raise ToolError(Code.INVALID_ARGUMENTS, "The arguments are too long for an address.")
    headers = httpx2.Headers({"Accept": "application/json, */*;q=0.5", "User-Agent": "Handrail"})
    headers.update({found.name: _header(found) for found in given["header"]})
    headers.update(connector.headers)
    if cookies := _fields(given["cookie"], connector, set()):
        headers["Cookie"] = "; ".join(f"{_escape(name)}={_escape(text)}" for name, text in cookies)
    url = address.rstrip("/") + path + (query and f"?{query}")
    body = _body(connector, given["whole_body"], given["body"], headers)
    return httpx2.Request(connector.method, url, headers=headers, **body)


def _fill(template: str, values: list[_Value]) -> str:
    by_name, query_start = {found.name: found for found in values}, f"{template}?".index("?")

    def text_for(slot: re.Match[str]) -> str:
        if (found := by_name.get(slot[1])) is None:
            raise ToolError(Code.INVALID_ARGUMENTS, f"{slot[1]} is needed.")
        text = in_path(found.name, found.value, found.place, _escape)
        if slot.start() < query_start:
            _require_one_segment(found, joined(found.value, found.place.style, _escape))
            # Each item of a label has a dot before it, so two empty ones would make "..".
            _require_one_segment(found, text.removeprefix(";"))
        return text

    return SLOT.sub(text_for, template)


def _require_one_segment(found: _Value, text: str) -> None:
    """Servers and proxies decode a path before they route it, some of them more than once."""
    for _ in range(4):
        text = unquote(text)
    segments = re.split(r"[/\\]", text)
    if len(segments) > 1 and not found.place.slashes:
        raise found.refused("may not hold a slash")
    if not text.isprintable() or not segments[-1].partition(";")[0].strip(". "):
        raise found.refused("may not be empty, only dots, or hold a control character")
    if any(part.partition(";")[0].strip() in (".", "..") for part in segments):
        raise found.refused("may not climb the path")


def _fields(
    values: list[_Value], connector: HttpConnector, taken: set[str]
) -> list[tuple[str, str]]:
    """An object's keys become names, which must not stand in for another argument."""
    taken = taken | {place.name or name for name, place in connector.arguments.items()}
    taken = {_root(name) for name in taken | {found.name for found in values} | {"_method"}}
    pairs = []
    for found in values:
        for name, text in fields(found.name, found.value, found.place.style):
            if _root(name) != _root(found.name) and _root(name) in taken:
                raise found.refused(f"may not have a key called {name[:80]!r}")
            pairs += [(name, text)] if found.value is not None else []
    return pairs


def _root(name: str) -> str:
    """Frameworks differ over letter case, brackets, dots and spaces in a name."""
    return re.sub(r"[ .]", "_", name.partition("[")[0].strip()).casefold()


def _header(found: _Value) -> str:
    if not HEADER_VALUE.fullmatch(text := joined(found.value, found.place.style)):
        raise found.refused("must be one line of ASCII")
    return text.strip()


def _body(
    connector: HttpConnector, whole: list[_Value], parts: list[_Value], headers: httpx2.Headers
) -> dict[str, Any]:
    if not (whole or parts or connector.content_type):
        return {}
    content_type = connector.content_type or JSON
    media = content_type.partition(";")[0].strip().lower()
    if media in (FORM, MULTIPART):
        pairs = _fields([*whole, *parts], connector, set())
        if media == MULTIPART:
            types = {found.name: JSON for found in parts if found.place.style == "json"}
            return {"files": [(n, (None, text.encode(), types.get(n))) for n, text in pairs]}
        is_encoded = whole and isinstance(whole[0].value, str)
        content = whole[0].value if is_encoded else urlencode(pairs)
    elif "json" in media:
        value = whole[0].value if whole else {found.name: found.value for found in parts}
        content = json.dumps(_whole_numbers(value), ensure_ascii=False)
    else:
        content = as_word(whole[0].value) if whole else ""
    headers["Content-Type"] = content_type
    return {"content": content.encode()}


def _whole_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_whole_numbers, value))
    return (
        int(value)
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**53
        else value
    )
