"""What an HTTP status says about a call."""

from email.utils import parsedate_to_datetime

from django.utils import timezone

from tools.errors import Answered, Code, ToolError
from tools.specs import ToolSpec

_LONGEST_WAIT_SECONDS = 30
_CODES = {
    400: Code.INVALID_ARGUMENTS,
    401: Code.PERMISSION_DENIED,
    402: Code.PRECONDITION_FAILED,
    403: Code.PERMISSION_DENIED,
    404: Code.NOT_FOUND,
    409: Code.CONFLICT,
    410: Code.NOT_FOUND,
    412: Code.PRECONDITION_FAILED,
    413: Code.INVALID_ARGUMENTS,
    414: Code.INVALID_ARGUMENTS,
    422: Code.INVALID_ARGUMENTS,
    423: Code.CONFLICT,
    428: Code.PRECONDITION_FAILED,
    429: Code.RATE_LIMITED,
    451: Code.PERMISSION_DENIED,
}
_NOT_TAKEN_UP = (408, 425, 429)
# The other redirects are how a form says that it is done.
_MOVED = (301, 307, 308)


def error_for(spec: ToolSpec, status: int, retry_after: str, said: str) -> ToolError:
    wait = _seconds(retry_after)
    message = f"The service answered {status}"
    message += ", a redirect, which is not followed" if status < 400 else ""
    message += f", and asks for a pause of {wait:.0f} seconds" if wait else ""
    message += f": {said}" if said and status >= 400 else "."
    if status >= 500 or (status < 400 and status not in _MOVED and spec.writes):
        return no_clear_answer(spec, message, wait, is_up=status < 500)
    retryable = status in _NOT_TAKEN_UP and wait <= _LONGEST_WAIT_SECONDS
    code = _CODES.get(status, Code.UNAVAILABLE)
    return ToolError(code, message, retryable=retryable, retry_after=wait)


def no_clear_answer(
    spec: ToolSpec, message: str, wait: float = 0, *, is_up: bool = False
) -> ToolError:
    """The request arrived, or may have. Both of a write's codes leave its call in doubt."""
    kind = Answered if is_up else ToolError
    if spec.writes and not spec.idempotent:
        return kind(Code.OUTCOME_UNKNOWN, message)
    code = Code.INTERNAL_ERROR if spec.writes else Code.UNAVAILABLE
    return kind(code, message, retryable=wait <= _LONGEST_WAIT_SECONDS, retry_after=wait)


def never_sent(why: object) -> ToolError:
    return ToolError(Code.UNAVAILABLE, f"Nothing was sent to the service, as {why}.")


def _seconds(header: str) -> float:
    if header.isascii() and header.isdecimal():
        return float(header[:9])
    try:
        return max((parsedate_to_datetime(header) - timezone.now()).total_seconds(), 0)
    except (TypeError, ValueError, OverflowError):
        return 0
