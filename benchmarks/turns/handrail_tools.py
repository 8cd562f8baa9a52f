"""The shop's tools as Handrail loads them, through `HANDRAIL_TOOLS`."""

import functools
import inspect
from collections.abc import Callable

from benchmarks.turns import shop
from tools import ToolContext, tool


def _register(function: Callable[..., dict[str, str]]) -> None:
    @functools.wraps(function)
    def with_context(ctx: ToolContext, **arguments: str) -> dict[str, str]:
        return function(**arguments)

    # The signature is the schema, so it must show the shop function's own parameters.
    own = inspect.signature(function)
    ctx = inspect.Parameter("ctx", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=ToolContext)
    vars(with_context)["__signature__"] = own.replace(parameters=[ctx, *own.parameters.values()])
    with_context.__annotations__ = {"ctx": ToolContext, **function.__annotations__}
    confirmed = function.__name__ in shop.NEEDS_APPROVAL
    tool(permission="user_confirm" if confirmed else "readonly")(with_context)


for _function in shop.TOOLS:
    _register(_function)
