"""`@tool` and `scene()`, and the registry of what they declared in this process."""

import importlib
import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from pydantic import ValidationError

from tools.errors import DefinitionError
from tools.schema import check_schema
from tools.signature import Signature
from tools.specs import GENERAL_SCENE, LEGAL_NAME, SceneSpec, Spec, ToolSpec, explain

F = TypeVar("F", bound=Callable[..., Any])
S = TypeVar("S", bound=Spec)


@dataclass(frozen=True)
class ToolContext:
    """Who a call is for. Identity comes from here, never from an argument."""

    user: Any
    """The customer, an `accounts.models.User`."""
    conversation_id: str
    idempotency_key: str
    """The same for every attempt at one call, and different for every call."""


@dataclass(frozen=True)
class Implementation:
    spec: ToolSpec
    scenes: tuple[str, ...]
    function: Callable[..., Any]
    signature: Signature
    details: Callable[..., Any] | None


@dataclass
class Registry:
    tools: dict[str, Implementation] = field(default_factory=dict)
    scenes: dict[str, SceneSpec] = field(default_factory=dict)

    def scene_specs(self) -> list[SceneSpec]:
        """Every scene that was declared or that a tool names, with its tools."""
        members: dict[str, list[str]] = {name: [] for name in self.scenes}
        for name, implementation in self.tools.items():
            for scene_name in implementation.scenes:
                members.setdefault(scene_name, []).append(name)
        return [
            (self.scenes.get(name) or _spec(SceneSpec, name=name)).model_copy(
                update={"tools": tools}
            )
            for name, tools in members.items()
        ]


registry = Registry()


def tool(
    *,
    permission: Literal["readonly", "user_confirm", "admin"],
    scene: str | Sequence[str] = GENERAL_SCENE,
    name: str | None = None,
    timeout: float | None = None,
    writes: bool | None = None,
    idempotent: bool = False,
    label: str = "",
    title: str = "",
    effect: str = "",
    receipt: str = "",
    details: Callable[..., Any] | None = None,
    examples: Sequence[str] = (),
) -> Callable[[F], F]:
    """Offer a function to the model. Its signature is the schema, its docstring the description.

    The function is returned unchanged. `docs/tools.md` describes each option.
    """

    def register(function: F) -> F:
        tool_name = name or function.__name__
        try:
            if not LEGAL_NAME.fullmatch(tool_name):
                raise DefinitionError("a name is 1 to 64 letters, digits, '_' or '-'")
            if not (description := inspect.getdoc(function)):
                raise DefinitionError("it needs a docstring, which is what the model reads")
            if writes and permission == "readonly":
                raise DefinitionError("a tool that writes cannot be 'readonly'")
            _require_unused(tool_name, function)
            signature = Signature(function, context_type=ToolContext)
            check_schema(signature.schema)
            spec = _spec(
                ToolSpec,
                name=tool_name,
                description=description,
                parameters=signature.schema,
                permission=permission,
                writes=permission != "readonly" if writes is None else writes,
                idempotent=idempotent,
                timeout=timeout,
                label=label,
                title=title,
                effect=effect,
                receipt=receipt,
                examples=examples,
            )
        except DefinitionError as error:
            raise DefinitionError(f"Tool {tool_name}: {error}.") from None
        scenes = (scene,) if isinstance(scene, str) else tuple(scene)
        registry.tools[tool_name] = Implementation(spec, scenes, function, signature, details)
        return function

    return register


def scene(
    name: str,
    *,
    description: str,
    title: str = "",
    instructions: str = "",
    examples: Sequence[str] = (),
    max_rounds: int | None = None,
    audience: Literal["customer", "staff", "operator", "approver", "admin"] = "customer",
) -> None:
    """Describe a group of tools. A scene that tools only name exists too, with these defaults."""
    try:
        registry.scenes[name] = _spec(
            SceneSpec,
            name=name,
            description=description,
            title=title,
            instructions=instructions,
            examples=examples,
            max_rounds=max_rounds,
            audience=audience,
        )
    except DefinitionError as error:
        raise DefinitionError(f"Scene {name}: {error}.") from None


def load_modules(names: Iterable[str]) -> None:
    for name in names:
        try:
            importlib.import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
            raise DefinitionError(
                f"HANDRAIL_TOOLS lists {name!r}, but there is no such module. "
                "Start from its folder, install it, or add its folder to PYTHONPATH."
            ) from None


def _spec(kind: type[S], **fields: Any) -> S:
    try:
        return kind(**fields)
    except ValidationError as error:
        raise DefinitionError(explain(error)) from None


def _require_unused(name: str, function: Callable[..., Any]) -> None:
    if (other := registry.tools.get(name)) and other.function is not function:
        raise DefinitionError(f"{other.function.__module__} already has a tool of this name")
