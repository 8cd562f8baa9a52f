"""The recordings' tools. Each returns what it returned when the run was recorded."""

import inspect
import json
import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from pydantic import WithJsonSchema

from tools import ToolContext, ToolError, scene, tool

LANES = int(os.environ["RECORDED_LANES"])
_READS = ("get_", "find_", "list_", "search_", "calculate", "think")
_seen: Counter[tuple[str, str]] = Counter()


def _recorded_result(ctx: ToolContext, name: str, arguments: dict[str, Any]) -> str:
    made = json.loads(Path(f"{ctx.conversation_id}.json").read_text())
    results = [result for *call, result in made if call == [name, arguments]]
    if not results:
        raise ToolError("NOT_FOUND", "The recording has no such call.")
    key = (ctx.conversation_id, json.dumps([name, arguments]))
    result: str = results[min(_seen[key], len(results) - 1)]
    _seen[key] += 1
    if result.startswith("Error"):
        raise ToolError("CONFLICT", result)
    return result


def _declare(definition: dict[str, Any]) -> None:
    name, schema = definition["name"], definition["parameters"]

    def run(ctx: ToolContext, **arguments: Any) -> str:
        return _recorded_result(ctx, name, {k: v for k, v in arguments.items() if v is not None})

    parameters = [inspect.Parameter("ctx", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
    run.__annotations__, run.__doc__ = {}, definition["description"]
    for key, node in schema["properties"].items():
        default = inspect.Parameter.empty if key in schema.get("required", ()) else None
        parameters.append(inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=default))
        run.__annotations__[key] = Annotated[Any, WithJsonSchema(node)]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    tool(
        name=name,
        permission="readonly" if name.startswith(_READS) else "user_confirm",
        scene=[f"lane{lane}" for lane in range(LANES)],
    )(run)


# The scene's instructions tell the scripted model which of the runs in progress is asking.
for _lane in range(LANES):
    scene(f"lane{_lane}", description="A run.", instructions=f"Lane {_lane}.", max_rounds=20)
for _entry in json.loads(Path(os.environ["RECORDED_TOOLS"]).read_text()):
    _declare(_entry["function"])
