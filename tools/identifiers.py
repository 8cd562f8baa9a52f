"""Which of a call's arguments are identifiers, by their names and the schema's marks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tools.schema import GROUNDED, Schema, resolve

Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Identifier:
    path: Path
    name: str
    title: str
    value: str
    from_schema: bool
    """Whether the value is one of the schema's own: an enum member, a constant or the default."""


def looks_like_identifier(name: str) -> bool:
    lowered = name.lower()
    return (
        lowered in ("id", "ids", "email")
        or lowered.endswith(("_id", "_ids"))
        or name.endswith(("Id", "Ids"))
    )


def find_identifiers(arguments: dict[str, Any], schema: Schema) -> Iterator[Identifier]:
    def walk(
        value: Any, nodes: list[Any], path: Path, name: str, marked: bool | None, title: str
    ) -> Iterator[Identifier]:
        schemas = alternatives(nodes, schema)
        marked = next((bool(node[GROUNDED]) for node in schemas if GROUNDED in node), marked)
        title = next((str(node["title"]) for node in schemas if "title" in node), title)
        if isinstance(value, dict):
            # An object marked as holding no identifiers exempts all that is inside it.
            inherited = False if marked is False else None
            for key, item in value.items():
                inner = [_property(node, key) for node in schemas]
                yield from walk(item, inner, (*path, key), key, inherited, "")
        elif isinstance(value, list):
            for index, item in enumerate(value):
                inner = [_item(node, index) for node in schemas]
                yield from walk(item, inner, (*path, index), name, marked, title)
        elif _can_identify(value) and (looks_like_identifier(name) if marked is None else marked):
            own = any(value in _own_values(node) for node in schemas)
            text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
            yield Identifier(path, name, title, text, own)

    return walk(arguments, [schema], (), "", None, "")


def _can_identify(value: Any) -> bool:
    return not isinstance(value, bool) and value is not None and bool(str(value).strip())


def _property(node: Schema, key: str) -> Any:
    return node.get("properties", {}).get(key, node.get("additionalProperties"))


def _item(node: Schema, index: int) -> Any:
    fixed = node.get("prefixItems", [])
    item = fixed[index] if index < len(fixed) else node.get("items")
    if isinstance(default := node.get("default"), list):
        return {"allOf": [item, {"enum": default}]}  # A list's default vouches for its members.
    return item


def _own_values(node: Schema) -> list[Any]:
    return [*node.get("enum", ()), *(node[key] for key in ("const", "default") if key in node)]


def alternatives(nodes: list[Any], root: Schema) -> list[Schema]:
    """These schemas and all that they refer to or combine."""
    found: dict[int, Schema] = {}
    pending = list(nodes)
    while pending:
        node = pending.pop(0)
        if isinstance(node, dict) and id(node) not in found:
            found[id(node)] = node
            pending += [*node.get("anyOf", ()), *node.get("oneOf", ()), *node.get("allOf", ())]
            if "$ref" in node:
                pending.append(resolve(node["$ref"], root))
    return list(found.values())
