"""What a run's end means for its call."""

from dataclasses import dataclass
from typing import Any

from conversations.log import Log, apply
from storage.fields import storable
from tools import lifecycle
from tools.catalog import Tool
from tools.errors import Code, ToolError
from tools.models import CallState, ToolCall
from tools.results import shape
from tools.wording import fill, translated

# A write that ends in one of these may have taken effect all the same.
_INCONCLUSIVE = (Code.TIMEOUT, Code.INTERNAL_ERROR, Code.OUTCOME_UNKNOWN)


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: ToolError | None = None
    exception: str = ""


def record_outcome(claimed: ToolCall, tool: Tool, outcome: Outcome, elapsed_ms: float) -> None:
    result, truncated = ("", False) if outcome.error else shape(outcome.value)
    trace = {"execution_ms": round(elapsed_ms, 2), "exception": storable(outcome.exception)}

    def record(log: Log) -> None:
        call = log.refresh(claimed)
        # `unknown` too: a result that comes after the deadline still settles a write.
        is_open = call.state in (CallState.RUNNING, CallState.UNKNOWN)
        if not is_open or call.attempts != claimed.attempts:
            return
        if outcome.error:
            fail(log, call, outcome.error, **trace)
        else:
            lifecycle.move(
                log,
                call,
                CallState.SUCCEEDED,
                result=result,
                result_truncated=truncated,
                error=None,
                card=_with_receipt(call, tool, outcome.value),
                **trace,
            )
        lifecycle.resume_if_answered(log)

    apply(claimed.conversation, record)


def fail(log: Log, call: ToolCall, error: ToolError, **changes: Any) -> None:
    """End a call that had started to run."""
    state = CallState.UNKNOWN if call.writes and error.code in _INCONCLUSIVE else CallState.FAILED
    if state == call.state:
        log.batch.change(call, **changes)
    else:
        lifecycle.close(log, call, state, error, **changes)


def _with_receipt(call: ToolCall, tool: Tool, value: Any) -> Any:
    if not call.card or not tool.spec.receipt:
        return call.card
    values = call.arguments | (value if isinstance(value, dict) else {})
    return call.card | {"receipt": fill(translated(tool.spec.receipt), values)}
