"""The description, rearranged for a person to read."""

import json
import re
from typing import Any

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from tools.wording import translated

Schema = dict[str, Any]

_SAMPLES = {"string": "…", "integer": 1, "boolean": True, "object": {}}


def outline(document: dict[str, Any]) -> dict[str, Any]:
    schemas = document["components"]["schemas"]
    groups: dict[str, list[dict[str, Any]]] = {tag["name"]: [] for tag in document["tags"]}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            url = document["servers"][0]["url"] + path
            shown = {"method": method.upper(), "path": path}
            groups[operation["tags"][0]].append(shown | _operation(operation, method, url, schemas))
    return {
        "about": _prose(document["info"]["description"]),
        "version": document["info"]["version"],
        "server": document["servers"][0]["url"],
        "groups": groups,
        "schemas": [
            {
                "name": name,
                "description": _prose(_described(schema)),
                "rows": _properties(schema),
                "type": _type(schema),
            }
            for name, schema in sorted(schemas.items())
        ],
    }


def _operation(
    operation: dict[str, Any], method: str, url: str, schemas: dict[str, Schema]
) -> dict[str, Any]:
    body = (
        schemas[_name(_schema_in(operation["requestBody"]))] if "requestBody" in operation else {}
    )
    return {
        "id": operation["operationId"],
        "summary": operation["summary"],
        "description": _prose(operation["description"]),
        "parameters": [
            _row(p["name"], p["schema"], p.get("required", False), p.get("description", ""))
            for p in operation["parameters"]
        ],
        "body": _properties(body),
        "responses": [
            {"name": status, "type": _type(_schema_in(r)), "description": _prose(r["description"])}
            for status, r in operation["responses"].items()
        ],
        "curl": "" if "security" in operation else _curl(method, url, body, schemas),
    }


def _curl(method: str, url: str, body: Schema, schemas: dict[str, Schema]) -> str:
    address = re.sub(r"{(\w+)}", lambda match: f"${match[1].upper()}", url)
    verb = "" if method == "get" else f"-X {method.upper()} "
    lines = [f'curl {verb}"{address}"', '-H "Authorization: Bearer $TOKEN"']
    sample = {}
    for name in body.get("required", ()):
        node = body["properties"][name]
        node = schemas[_name(node)] if "$ref" in node else node
        sample[name] = node["enum"][0] if "enum" in node else _SAMPLES.get(node.get("type", ""))
    if sample:
        lines.append(f"--json '{json.dumps(sample, ensure_ascii=False)}'")
    return " \\\n  ".join(lines)


def _properties(schema: Schema) -> list[dict[str, Any]]:
    return [
        _row(name, node, name in schema.get("required", ()), _described(node))
        for name, node in schema.get("properties", {}).items()
    ]


def _described(node: Schema) -> str:
    """Pydantic takes no lazy text, so a schema holds the English."""
    return translated(node.get("description", ""))


def _row(name: str, node: Schema, required: bool, description: str) -> dict[str, Any]:
    row = {"name": name, "type": _type(node), "description": _prose(description)}
    return row | {"optional": not required}


def _type(node: Schema) -> SafeString:
    if "$ref" in node:
        return format_html('<a href="#schema-{0}">{0}</a>', _name(node))
    if "anyOf" in node:
        return format_html_join(" | ", "{}", ([_type(option)] for option in node["anyOf"]))
    if values := node.get("enum") or ([node["const"]] if "const" in node else None):
        return format_html_join(" | ", "{}", ([json.dumps(value)] for value in values))
    if node.get("type") == "array":
        return format_html("[{}]", _type(node.get("items", {})))
    return escape(node.get("format") or node.get("type", "any"))


def _prose(text: str) -> SafeString:
    """The only Markdown in the description is `code`."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


def _schema_in(part: dict[str, Any]) -> Schema:
    schema: Schema = part["content"]["application/json"]["schema"]
    return schema


def _name(reference: Schema) -> str:
    return str(reference["$ref"]).rpartition("/")[2]
