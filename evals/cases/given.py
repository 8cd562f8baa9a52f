"""What a tool answers in a case, where it never runs."""

from collections.abc import Collection
from typing import Any

from evals.cases.format import Given, Results
from evals.cases.matching import mismatches
from tools.errors import Code, ToolError


def given_for(
    results: Results, tool: str, arguments: dict[str, Any], succeeded: Collection[str]
) -> Given | None:
    """The first that fits. Arguments that `when` does not name may be anything."""
    for given in results.get(tool, ()):
        named = {name: value for name, value in arguments.items() if name in given.when}
        if not [*mismatches(given.when, named, {})] and given.after in ("", *succeeded):
            return given
    return None


def outcome_of(given: Given | None, arguments: dict[str, Any], *, writes: bool) -> Any:
    """A value or a ToolError. With nothing given, a write succeeds and a read finds nothing."""
    if given is None:
        return {"status": "done"} if writes else ToolError(Code.NOT_FOUND, "Nothing was found.")
    if error := given.error:
        return ToolError(
            error.code, error.message, retryable=error.retryable, suggestion=error.suggestion
        )
    return _filled(given.result, arguments)


def _filled(value: Any, arguments: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [_filled(item, arguments) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"$argument"}:
        return arguments.get(str(value["$argument"]))
    return {key: _filled(item, arguments) for key, item in value.items()}
