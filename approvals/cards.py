"""What a card says. All of it is stored with the call, and none of it is the model's prose."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from tools.catalog import Tool
from tools.schema import Schema
from tools.specs import Permission
from tools.verdict import Verdict
from tools.wording import as_text, fill, humanize, translated


def build_card(
    verdict: Verdict, arguments: dict[str, Any], details: Mapping[Any, Any], *, expires_at: datetime
) -> dict[str, Any]:
    """`arguments` has all that the tool will get, defaults included."""
    tool, spec = verdict.tool, verdict.tool.spec
    notes = [translated(doubt.reason) for doubt in verdict.doubts]
    if verdict.permission is Permission.ADMIN:
        notes.append(_("A member of staff must also approve this."))
    return {
        "title": fill(translated(spec.title), arguments) or humanize(spec.name),
        "revision": 0,
        "fields": [
            _field(tool, name, value)
            for name, value in arguments.items()
            if value is not None or name in (*verdict.arguments, *spec.editable)
        ],
        "details": [
            {"label": translated(str(label)), "value": as_text(value)}
            for label, value in details.items()
        ],
        "effect": fill(translated(spec.effect), arguments) or _first_sentence(spec.description),
        "note": " ".join(notes),
        "expires_at": expires_at.isoformat(),
    }


def _field(tool: Tool, name: str, value: Any) -> dict[str, Any]:
    field = {"name": name, "label": _label(tool, name), "value": as_text(value), "editable": False}
    if name in tool.spec.editable:
        node = tool.spec.parameters.get("properties", {}).get(name, {})
        field |= {"editable": True, "input": input_for(node) | {"value": value}}
    return field


def input_for(node: Schema) -> dict[str, Any]:
    """What a form needs to know to ask for a value of this schema."""
    for option in node.get("anyOf", ()):  # An optional value is its type or null.
        if isinstance(option, dict) and option.get("type") != "null":
            node = option | node
            break
    kind = node.get("type", "string")
    wanted = ("enum", "format", "minimum", "maximum", "maxLength")
    first = kind if isinstance(kind, str) else kind[0]
    return {"type": first, **{key: node[key] for key in wanted if key in node}}


def _label(tool: Tool, name: str) -> str:
    for schema in tool.schemas:
        node = schema.get("properties", {}).get(name)
        if isinstance(node, dict) and node.get("title"):
            return translated(node["title"])
    return humanize(name)


def _first_sentence(description: str) -> str:
    return re.split(r"(?<=[.!?])\s|(?<=[。！？])", " ".join(description.split()), maxsplit=1)[0]
