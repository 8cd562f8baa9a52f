from collections.abc import Callable
from typing import Any

from rest_framework.decorators import api_view, authentication_classes, permission_classes

View = Callable[..., Any]


def open_view(method: str) -> Callable[[View], View]:
    """An API view that asks for no user, and so for no CSRF token either."""
    return lambda view: api_view([method])(authentication_classes([])(permission_classes([])(view)))
