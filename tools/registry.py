"""What the tool modules loaded in this process have declared."""

import importlib
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from asgiref.sync import async_to_sync

from tools.errors import DefinitionError
from tools.signature import Binder, ToolContext
from tools.specs import SceneSpec, ToolSpec

if TYPE_CHECKING:
    from tools.workflows import Workflow

Function = Callable[..., Any]


@dataclass(frozen=True)
class Implementation:
    spec: ToolSpec
    scenes: tuple[str, ...]
    function: Function
    signature: Binder
    details: Function | None = None
    validators: tuple[Function, ...] = ()
    lock: str | Function | None = None
    reconcile: Function | None = None

    def ask(self, companion: Function, ctx: ToolContext, arguments: Any, *extra: Any) -> Any:
        """Call one of the functions that take this tool's arguments, and wait for its answer."""
        return call_now(companion, ctx, *extra, **self.signature.bind(arguments, ctx))


@dataclass
class Registry:
    tools: dict[str, Implementation] = field(default_factory=dict)
    scenes: dict[str, SceneSpec] = field(default_factory=dict)
    workflows: dict[str, "Workflow"] = field(default_factory=dict)
    before_hooks: list[Function] = field(default_factory=list)
    after_hooks: list[Function] = field(default_factory=list)

    def scene_specs(self) -> list[SceneSpec]:
        """Every scene that was declared or that a tool names, with its tools."""
        members = {name: list(scene.tools) for name, scene in self.scenes.items()}
        for name, implementation in self.tools.items():
            for scene_name in implementation.scenes:
                members.setdefault(scene_name, []).append(name)
        return [
            (self.scenes.get(name) or SceneSpec(name=name)).model_copy(update={"tools": tools})
            for name, tools in members.items()
        ]

    def check_references(self) -> None:
        """A misspelt name would leave a tool outside its workflow, and so unguarded."""
        named = {f"Scene {scene.name}": scene.tools for scene in self.scenes.values()}
        named |= {f"Workflow {flow.name}": list(flow.steps) for flow in self.workflows.values()}
        named |= {
            f"Tool {name}": [*code.spec.alternatives, *code.spec.companions]
            for name, code in self.tools.items()
        }
        for owner, names in named.items():
            if missing := [name for name in names if name not in self.tools]:
                raise DefinitionError(f"{owner} names tools that do not exist: {missing}.")


registry = Registry()


def call_now(function: Function, /, *args: Any, **kwargs: Any) -> Any:
    waited = async_to_sync(function) if inspect.iscoroutinefunction(function) else function
    return waited(*args, **kwargs)


def load_modules(names: Iterable[str]) -> None:
    for name in ("tools.built_in", *names):
        try:
            importlib.import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
            raise DefinitionError(
                f"HANDRAIL_TOOLS lists {name!r}, but there is no such module. "
                "Start from its folder, install it, or add its folder to PYTHONPATH."
            ) from None
    registry.check_references()
