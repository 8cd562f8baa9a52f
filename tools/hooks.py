"""Where a deployment checks, rewrites or refuses every call, without forking."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from tools.registry import registry
from tools.signature import ToolContext

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Call:
    ctx: ToolContext
    name: str
    arguments: dict[str, Any]
    """A copy, as JSON data."""
    confirmed: bool
    """Whether the customer has clicked. From then on, the arguments cannot be changed."""


def before_call(hook: F) -> F:
    """`hook(call)` may raise to refuse the call, or return other arguments."""
    registry.before_hooks.append(hook)
    return hook


def after_call(hook: F) -> F:
    """`hook(call, result)` may return another result, or raise to withhold it."""
    registry.after_hooks.append(hook)
    return hook
