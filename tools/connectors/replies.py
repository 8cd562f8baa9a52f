"""What may be passed on of a service's reply, over HTTP or MCP."""

from typing import Any

from django.conf import settings

from tools.connectors.credentials import Credentials
from tools.connectors.transport import CONNECT_SECONDS
from tools.errors import Code, ToolError
from tools.results import dumps
from tools.shaping.cleaning import clean
from tools.specs import ToolSpec

_QUOTED_CHARS = 600
_ABSENT: Any = object()


def connect_seconds(spec: ToolSpec) -> float:
    """Short enough to fail before the call's deadline, which would leave a write in doubt.

    It is allowed once for TCP and again for TLS.
    """
    return min(CONNECT_SECONDS, 0.4 * (spec.timeout or float(settings.TOOL_TIMEOUT)))


def result_of(spec: ToolSpec, value: Any, credentials: Credentials) -> Any:
    assert spec.connector
    value = clean(value, spec.mask)
    if paths := [path.replace("[]", "").strip(".").split(".") for path in spec.connector.keep]:
        value = _kept(value, paths)
        value = {"note": "The reply has none of the fields to keep."} if value is _ABSENT else value
    return credentials.hide_in(value)


def quoted(spec: ToolSpec, value: Any, credentials: Credentials) -> str:
    """For an error's message. It is cut last, or half a secret could be left."""
    value = credentials.hide_in(clean(value, spec.mask))
    return (value if isinstance(value, str) else dumps(value))[:_QUOTED_CHARS]


def too_large() -> ToolError:
    message = (
        f"The reply was larger than {settings.CONNECTOR_REPLY_BYTES:,} bytes, and was dropped."
    )
    return ToolError(Code.INVALID_ARGUMENTS, message, suggestion="Ask for less at a time.")


def dropped(spec: ToolSpec) -> dict[str, str]:
    """In place of a success that is too large. A write is done all the same."""
    if spec.writes:
        return {"status": "done", "note": too_large().message}
    raise too_large()


def _kept(value: Any, paths: list[list[str]]) -> Any:
    """A path goes through a list to each of its items."""
    if [] in paths or value is None:
        return value
    if isinstance(value, list):
        return [kept for item in value if (kept := _kept(item, paths)) is not _ABSENT]
    if not isinstance(value, dict):
        return _ABSENT
    inner = {key: [rest for first, *rest in paths if first == key] for key in value}
    found = {key: _kept(value[key], rest) for key, rest in inner.items() if rest}
    return {key: item for key, item in found.items() if item is not _ABSENT} or _ABSENT
