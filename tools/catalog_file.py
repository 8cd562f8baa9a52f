"""Catalog files, and lists of tools in OpenAI's format, as JSON or YAML."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from tools.catalog import Catalog, Tool
from tools.errors import DefinitionError
from tools.layers import Fields, Key
from tools.schema import check_schema
from tools.specs import (
    ASSISTANT,
    AssistantSpec,
    Kind,
    Permission,
    SceneSpec,
    Spec,
    ToolSpec,
    check_tool_name,
    explain,
)

MAX_BYTES = 20_000_000
_MAX_VALUES = 2_000_000
_MAX_DEPTH = 60


@dataclass
class CatalogFile:
    tools: dict[str, ToolSpec] = field(default_factory=dict)
    scenes: dict[str, SceneSpec] = field(default_factory=dict)
    assistant: AssistantSpec | None = None
    switched_off: set[Key] = field(default_factory=set)
    skipped: list[dict[str, str]] = field(default_factory=list)

    def entries(self) -> dict[Key, Fields]:
        """The fields that the file sets, to be drafted or made live."""
        specs: dict[Key, Spec] = {(Kind.TOOL, name): spec for name, spec in self.tools.items()}
        specs |= {(Kind.SCENE, name): spec for name, spec in self.scenes.items()}
        specs |= {ASSISTANT: self.assistant} if self.assistant else {}
        return {
            key: spec.model_dump(mode="json", exclude_unset=True) for key, spec in specs.items()
        }

    def as_catalog(self) -> Catalog:
        return Catalog(map(Tool, self.tools.values()), self.scenes.values(), 0, self.assistant)


def read_catalog_file(path: Path, *, into: Catalog | None = None) -> CatalogFile:
    """Read a file for use as it is or, with `into`, to be stored in that catalog.

    A tool that cannot be used is skipped with its reason. Any other fault refuses the file.
    """
    document = _load(path)
    if isinstance(document, list):
        document = {"tools": document}
    if isinstance(document, dict) and ("openapi" in document or "swagger" in document):
        raise DefinitionError(f"{path} is an OpenAPI document, which cannot be imported yet.")
    if (
        not isinstance(document, dict)
        or not document
        or document.keys() - {"tools", "scenes", "assistant"}
    ):
        raise DefinitionError(f'{path} must hold "tools" and "scenes", or a list of tools.')
    result = CatalogFile()
    if document.get("assistant"):
        try:
            result.assistant = AssistantSpec.model_validate(document["assistant"])
        except ValidationError as error:
            raise DefinitionError(f"{path}: assistant.{explain(error)}") from None
    for index, item in enumerate(_entries(document, "tools", path)):
        fields = _from_openai(item)
        name = str(fields.get("name", f"tools[{index}]"))
        if fields.pop("enabled", True) is False:
            result.switched_off.add((Kind.TOOL, name))
        try:
            if name in result.tools:
                raise DefinitionError("an earlier tool in the file has this name")
            result.tools[name] = _tool(fields, into, from_openai=fields is not item)
        except (DefinitionError, ValidationError) as error:
            result.skipped.append({"name": name, "reason": explain(error)})
    known = {
        *result.tools,
        *(item["name"] for item in result.skipped),
        *(into.tools if into else ()),
    }
    for index, item in enumerate(_entries(document, "scenes", path)):
        try:
            scene = SceneSpec(**item)
        except ValidationError as error:
            raise DefinitionError(f"{path}: scenes[{index}].{explain(error)}") from None
        if scene.name in result.scenes:
            raise DefinitionError(f"{path}: two scenes are called {scene.name}.")
        if missing := [name for name in scene.tools if name not in known]:
            raise DefinitionError(f"{path}: scene {scene.name} lists unknown tools: {missing}")
        result.scenes[scene.name] = scene
    return result


def export_catalog(catalog: Catalog) -> dict[str, Any]:
    return {
        "assistant": catalog.assistant.model_dump(mode="json"),
        "scenes": [scene.model_dump(mode="json") for scene in catalog.scenes.values()],
        "tools": [
            tool.spec.model_dump(mode="json") | {"enabled": tool.enabled}
            for tool in catalog.tools.values()
        ],
    }


def _load(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
        # Both parsers read the encoding and any byte order mark from the bytes.
        document = json.loads(data) if path.suffix.lower() == ".json" else yaml.safe_load(data)
        _require_bounded(document)
        # YAML also has dates, and keys that are not text.
        return json.loads(json.dumps(document, default=str, allow_nan=False))
    except (OSError, TypeError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise DefinitionError(f"{path} cannot be read: {error}") from None


def _require_bounded(document: Any) -> None:
    """YAML's aliases let a small file stand for a huge or endless one."""
    level, total = [document], 0
    for _ in range(_MAX_DEPTH):
        nodes = [node for node in level if isinstance(node, dict | list)]
        if (total := total + sum(map(len, nodes))) > _MAX_VALUES:
            raise ValueError(f"it holds more than {_MAX_VALUES:,} values")
        level = [v for node in nodes for v in (node.values() if isinstance(node, dict) else node)]
        if not level:
            return
    raise ValueError(f"it is nested more than {_MAX_DEPTH} levels deep")


def _entries(document: dict[str, Any], key: str, path: Path) -> list[dict[str, Any]]:
    items = document.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise DefinitionError(f'{path}: "{key}" must be a list of objects.')
    return [{name: value for name, value in item.items() if value is not None} for item in items]


def _from_openai(item: dict[str, Any]) -> dict[str, Any]:
    if item.get("type") != "function":
        return item
    nested = item.get("function")
    fields = item | (nested if isinstance(nested, dict) else {})
    return {
        k: v for k, v in fields.items() if v is not None and k not in ("type", "function", "strict")
    }


def _tool(fields: dict[str, Any], into: Catalog | None, *, from_openai: bool) -> ToolSpec:
    known = into.tools.get(str(fields.get("name"))) if into else None
    if known:
        fields = {"permission": known.spec.permission, **fields}
    elif from_openai or not into:  # With no level to go by, a card is the safe guess.
        fields = {"permission": Permission.USER_CONFIRM, **fields}
    spec = ToolSpec(**fields)
    check_schema(spec.parameters)
    if into:
        check_tool_name(spec.name)
    if (
        known
        and known.declared
        and spec.permission.strictness < known.declared.permission.strictness
    ):
        raise DefinitionError(
            f"its code needs {known.declared.permission}, which cannot be lowered"
        )
    return spec
