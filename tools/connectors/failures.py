"""Replies that come as a success and say otherwise, and errors that may follow a partial write."""

import re
from typing import Any

from tools.connectors.credentials import Credentials
from tools.connectors.replies import quoted
from tools.errors import Answered, Code, ToolError
from tools.specs import ToolSpec

TOOL_ERROR = "TOOL_ERROR"
_FLAGS = ("ok", "success")
# Only these are quoted, since the rest of the reply has not been through `keep`.
_ABOUT_FAILURE = (*_FLAGS, "error", "errors", "status", "code", "message", "msg", "reason")
_FAILED = ("error", "fail", "failed", "failure")
# Slack, for one, warns that part of the work may be done after such an error.
_BROKE = re.compile(r"internal|fatal|unexpected|exception|time.?out|timed.out", re.IGNORECASE)


def require_success(spec: ToolSpec, value: Any, credentials: Credentials) -> None:
    """A customer must not be shown "Done" over a body such as `{"ok": false}`."""
    assert spec.connector
    if spec.connector.trust_status or not isinstance(value, dict):
        return
    about = {key.lower(): item for key, item in value.items() if key.lower() in _ABOUT_FAILURE}
    flags = [about.get(name) for name in _FLAGS]
    is_refused = any(flag is False or flag == "false" for flag in flags)
    # To a read, these may be the very data that it asked for, such as a payment that failed.
    has_errors = about.get("error") or about.get("errors")
    is_doubtful = has_errors or str(about.get("status")).lower() in _FAILED
    if is_refused or (spec.writes and is_doubtful and True not in flags):
        said = quoted(spec, about, credentials)
        is_clear = is_refused and not _BROKE.search(said)
        raise reported(spec, f"The service reports a failure: {said}", is_clear=is_clear)


def reported(spec: ToolSpec, message: str, *, is_clear: bool) -> ToolError:
    """`is_clear` if the service turned the call down, and did not break off in the middle of it."""
    assert spec.connector
    in_doubt = spec.writes and not (is_clear or spec.connector.trust_status)
    return Answered(Code.OUTCOME_UNKNOWN if in_doubt else TOOL_ERROR, message)
