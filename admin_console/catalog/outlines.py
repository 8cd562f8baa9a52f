"""A structured field as labelled rows of plain words: one for each parameter, header or rule."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from admin_console.catalog import labels
from tools.connectors.specs import McpConnector

Path = tuple[str, ...]
_NULL = {"type": "null"}
_CHOICES = ("anyOf", "oneOf", "allOf")


@dataclass(frozen=True)
class Row:
    text: str
    exact: str
    """As JSON, for a change that words do not show, such as from `1` to `"1"`."""


def outline(field: str, value: dict[str, Any]) -> dict[Path, Row]:
    if field == "parameters":
        rows = _schema({k: v for k, v in value.items() if (k, v) != ("type", "object")}, ())
    elif field == "connector":
        rows = _connector(value)
    else:
        names = labels.VALUES.get(field, {})
        rows = (((key,), _row(item, names.get(str(item)))) for key, item in value.items())
    return {path: row for path, row in rows if row.text}


def in_words(value: Any) -> str:
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if value and isinstance(value, list):
        return ", ".join(map(_nested, value))
    if value and isinstance(value, dict):
        return ", ".join(f"{key}: {_nested(item)}" for key, item in value.items())
    return value if value and isinstance(value, str) else json.dumps(value)


def _nested(value: Any) -> str:
    if value and isinstance(value, dict | list):
        return f"({in_words(value)})"
    return f"“{value}”" if isinstance(value, str) and "," in value else in_words(value)


def _row(value: Any, text: Any = None) -> Row:
    exact = json.dumps(value, ensure_ascii=False, sort_keys=True)
    return Row(in_words(value) if text is None else str(text), exact)


def _schema(node: Any, path: Path, *, required: bool = False) -> Iterator[tuple[Path, Row]]:
    if not isinstance(node, dict):
        yield path, _row(node, _("any value") if node else _("not allowed"))
        return
    own = dict(node)
    options = own.get("anyOf")
    if isinstance(options, list) and len(options) == 2 and options[1] == _NULL:
        first = options[0]
        if (
            isinstance(first, dict)
            and isinstance(first.get("type"), str)
            and not own.keys() & first
        ):
            del own["anyOf"]
            own |= first | {"type": [first["type"], "null"]}
    inner = list(_take_inner(own, path))
    yield (
        path,
        _row(
            own | ({"(required)": True} if required else {}),
            _about(own, required=required, is_root=not path),
        ),
    )
    for place, part, is_required in inner:
        yield from _schema(part, place, required=is_required)


def _take_inner(own: dict[str, Any], path: Path) -> Iterator[tuple[Path, Any, bool]]:
    """Removes the schemas that get rows of their own."""
    if isinstance(own.get("properties"), dict):
        properties = own.pop("properties")
        required = own.pop("required") if isinstance(own.get("required"), list) else []
        yield from (((*path, name), part, name in required) for name, part in properties.items())
        if undescribed := [name for name in required if name not in properties]:
            own["required"] = undescribed
    # A space ends these steps, so that none is taken for a parameter of that name.
    if isinstance(own.get("items"), dict):
        yield (*path, _("each item") + " "), own.pop("items"), False
    for keyword in (keyword for keyword in _CHOICES if isinstance(own.get(keyword), list)):
        for number, part in enumerate(own[keyword], 1):
            yield (*path, f"{labels.KEYWORDS[keyword]} {number} "), part, False
        del own[keyword]
    if isinstance(own.get("$defs"), dict):
        for name, part in own.pop("$defs").items():
            yield (*path, f"#/$defs/{name} "), part, False


def _about(own: dict[str, Any], *, required: bool, is_root: bool) -> str:
    rest = dict(own)
    given = rest.pop("type", [])
    kinds = [labels.TYPES.get(str(k), k) for k in (given if isinstance(given, list) else [given])]
    head = [" / ".join(map(str, kinds)) or ("" if is_root or rest else _("any value"))]
    lines = [", ".join(filter(None, [*head, _("required") if required else ""]))]
    lines.append(str(rest.pop("description", "")))
    lines += [f"{labels.KEYWORDS.get(key, key)}: {in_words(item)}" for key, item in rest.items()]
    return "\n".join(filter(None, lines)) or ("" if is_root else _("any value"))


def _connector(given: dict[str, Any]) -> Iterator[tuple[Path, Row]]:
    flags = {
        name: McpConnector.model_fields[name].default for name in ("as_customer", "trust_status")
    }
    for name, value in (given | {k: v for k, v in flags.items() if k not in given}).items():
        label = str(labels.CONNECTOR.get(name, name))
        if name == "arguments":
            yield from (((label, key), _placement(place)) for key, place in value.items())
        elif name == "headers":
            yield from (((label, key), _row(item)) for key, item in value.items())
        elif name == "details":
            yield (label,), _row(value["tool"])
            for part, heading in (("show", _("Show")), ("arguments", _("Its parameters"))):
                pairs = value.get(part, {}).items()
                yield from (((label, heading, key), _row(item)) for key, item in pairs)
        elif name == "origin":
            yield (label,), _row(value, value and f"{value['operation']} ({value['digest'][:8]})")
        else:
            yield (label,), _row(value, value.upper() if name == "kind" else None)


def _placement(place: dict[str, Any]) -> Row:
    others = (f"{labels.CONNECTOR.get(k, k)}: {in_words(v)}" for k, v in place.items() if k != "to")
    return _row(place, "\n".join([str(labels.PLACES[place["to"]]), *others]))
