"""What a worker does with a call: claim it, run it under a deadline, store the outcome."""

import inspect
import logging
import time
import traceback
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Any

from celery import shared_task
from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.utils import timezone, translation

from accounts.models import User
from conversations.log import Log, apply
from storage import rows, threads
from tools import gate, heartbeat, lifecycle, running
from tools.catalog import Tool
from tools.catalog_store import current_catalog
from tools.declare import Implementation, ToolContext, registry
from tools.dispatch import TASK_NAME
from tools.errors import Code, ToolError
from tools.models import CallState, ToolCall
from tools.outcomes import Outcome, record_outcome
from tools.results import dumps, to_json
from tools.specs import Permission

logger = logging.getLogger(__name__)

_STORE_ATTEMPTS = 120


@dataclass(frozen=True)
class Claim:
    call: ToolCall
    tool: Tool
    code: Implementation
    context: ToolContext


@shared_task(name=TASK_NAME, ignore_result=True)
def run_call(call_id: str) -> None:
    claim = threads.submit(claim_call, call_id).result()
    if claim is None:
        return
    timeout = claim.tool.spec.timeout or settings.TOOL_TIMEOUT
    started = time.perf_counter()
    with heartbeat.beating(claim.call):
        job = running.start(_invocation(claim))
        if wait([job], timeout).done:
            _store(claim, _outcome(claim, job), started)
            return
        job.cancel()
        late = ToolError(Code.TIMEOUT, f"{claim.tool.name} gave no answer in {timeout:g} seconds.")
        _store(claim, Outcome(error=late), started)
    if not job.cancelled():
        job.add_done_callback(lambda _: _store(claim, _outcome(claim, job), started))


def claim_call(call_id: str) -> Claim | None:
    """Take a queued call, so that no other delivery of its task can. None if it is not to run."""
    read = rows.first(ToolCall, related=("conversation", "owner"), id=call_id)
    if read is None or read.state != CallState.QUEUED:
        return None
    user = read.conversation.owner

    def claim(log: Log) -> Claim | None:
        call = log.refresh(read)
        if call.state != CallState.QUEUED:
            return None
        try:
            tool, code = _recheck(call, user)
        except ToolError as error:
            lifecycle.close(log, call, CallState.FAILED, error)
            lifecycle.resume_if_answered(log)
            return None
        due_at = timezone.now() + heartbeat.SILENCE
        lifecycle.move(log, call, CallState.RUNNING, attempts=call.attempts + 1, due_at=due_at)
        call.conversation = log.conversation
        context = ToolContext(user, str(call.conversation_id), idempotency_key=str(call.id))
        return Claim(call, tool, code, context)

    return apply(read.conversation, claim)


def _recheck(call: ToolCall, user: User) -> tuple[Tool, Implementation]:
    if not user.is_active:
        raise ToolError(Code.PERMISSION_DENIED, "This user's account is closed.")
    context = gate.GateContext(current_catalog(), user.role)
    verdict = gate.judge(call.tool_name, dumps(call.arguments), context, gate.RECHECKS)
    if verdict.error:
        raise verdict.error
    code = registry.tools.get(call.tool_name)
    if code is None:
        logger.error("This worker has no code for %s. Check HANDRAIL_TOOLS.", call.tool_name)
        raise ToolError(Code.UNAVAILABLE, f"{call.tool_name} is not installed.", retryable=False)
    # The worker's code may be newer than the catalog that the call was judged by.
    needed = max(spec.permission.strictness for spec in (verdict.tool.spec, code.spec))
    if needed > Permission(call.permission).strictness or code.spec.writes > call.writes:
        raise ToolError(
            Code.CONFLICT,
            f"{call.tool_name} now needs more approval than this call had.",
            suggestion="Propose the call again.",
        )
    return verdict.tool, code


def _invocation(claim: Claim) -> Any:
    function, context = claim.code.function, claim.context
    bind = partial(claim.code.signature.bind, claim.call.arguments)

    def run() -> Any:
        with translation.override(claim.call.conversation.language):
            return to_json(function(context, **bind()))

    async def run_async() -> Any:
        with translation.override(claim.call.conversation.language):
            return to_json(await function(context, **bind()))

    return run_async if inspect.iscoroutinefunction(inspect.unwrap(function)) else run


def _outcome(claim: Claim, job: Future[Any]) -> Outcome:
    try:
        return Outcome(value=job.result())
    except ToolError as error:
        return Outcome(error=error)
    except Exception:
        logger.exception("%s raised an exception (call %s).", claim.tool.name, claim.call.id)
        hidden = ToolError(Code.INTERNAL_ERROR, f"{claim.tool.name} failed unexpectedly.")
        return Outcome(error=hidden, exception=traceback.format_exc())


def _store(claim: Claim, outcome: Outcome, started: float) -> None:
    """Keep trying while the database is away: this is the only record of what happened."""
    elapsed_ms = (time.perf_counter() - started) * 1000
    for _ in range(_STORE_ATTEMPTS):
        try:
            threads.submit(record_outcome, claim.call, claim.tool, outcome, elapsed_ms).result()
        except (InterfaceError, OperationalError) as error:
            logger.warning("The outcome of call %s is not stored yet: %s", claim.call.id, error)
            time.sleep(1)
        else:
            return
