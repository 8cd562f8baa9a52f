"""Room on a thread's Python stack.

CPython keeps frames in chunks of 16 kB, mapping the next on the call that needs it and unmapping it
on the return. A loop that happens to call across that edge pays for both each time, which can
nearly double the time of a page, since templates nest about that deep.
"""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def with_room(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """For the bottom of a long-lived thread."""
    return work(*args, **kwargs)


# This frame of 256 kB gets a chunk of 512, and leaves the rest to those above it. Memory that is
# never touched costs nothing.
with_room.__code__ = with_room.__code__.replace(co_stacksize=2**15)
