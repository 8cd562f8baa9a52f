"""Repairs for calls whose task or worker went missing."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from conversations.log import Log
from tools import lifecycle
from tools.errors import Code, ToolError
from tools.models import CallState, ToolCall
from tools.outcomes import fail

_MAX_ATTEMPTS = 3


def recover_queued(log: Log, call: ToolCall) -> bool:
    """Returns whether the call's task should be sent again."""
    now = timezone.now()
    waited = now - (call.queued_at or now)
    if waited > timedelta(seconds=settings.QUEUE_TIMEOUT):
        error = ToolError(Code.UNAVAILABLE, "No worker took the call in time, so it did not run.")
        lifecycle.close(log, call, CallState.FAILED, error)
        return False
    log.batch.change(call, due_at=now + lifecycle.RESEND_AFTER)
    return True


def recover_running(log: Log, call: ToolCall) -> None:
    """Its worker has gone silent. A read can safely start again, and a write cannot."""
    if not call.writes and call.attempts < _MAX_ATTEMPTS and not call.answered_as:
        lifecycle.move(log, call, CallState.QUEUED)
    else:
        fail(log, call, ToolError(Code.TIMEOUT, "The worker stopped while running this call."))
