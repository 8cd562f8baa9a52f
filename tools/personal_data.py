"""Where a deployment adds its own systems to a customer's export and erasure."""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

export_hooks: list[Callable[..., Any]] = []
erase_hooks: list[Callable[..., Any]] = []


def on_export(hook: F) -> F:
    """What `hook(user)` returns goes into the export, under its name. The customer can read it."""
    export_hooks.append(hook)
    return hook


def on_erase(hook: F) -> F:
    """`hook(user)` runs before anything is deleted, perhaps twice. If it raises, nothing is."""
    erase_hooks.append(hook)
    return hook
