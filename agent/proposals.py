"""From the calls in a reply to rows: blocked, on a card, or queued for a worker."""

import asyncio
import inspect
import logging
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent.lease import Lease
from agent.model.transcript import Call, Finish, Reply
from approvals.cards import build_card, with_defaults
from storage.fields import storable
from tools import gate, running
from tools.arguments import MAX_LENGTH, parse_arguments
from tools.declare import ToolContext, registry
from tools.errors import Code, ToolError
from tools.models import CallState, ToolCall
from tools.specs import Permission
from tools.wording import humanize, translated

logger = logging.getLogger(__name__)

MAX_CALLS = 32
# Each of these threads may hold a database connection.
_threads = asyncio.Semaphore(12)


async def vet_calls(lease: Lease, reply: Reply, signature: str) -> list[ToolCall]:
    # The rest are dropped from the reply as well, so no call goes without a result.
    proposed = reply.calls[:MAX_CALLS]
    calls = [new_call(lease, index, call, signature) for index, call in enumerate(proposed)]
    taken = set()
    for call in calls:
        if not call.provider_id or call.provider_id in taken:
            call.provider_id = f"call_{call.id.hex}"
        taken.add(call.provider_id)
        call.token_cost = (reply.prompt_tokens + reply.completion_tokens) // len(calls)
    if reply.finish is Finish.CUT_OFF:
        for call in calls:
            message = "The reply was cut off, so the arguments may be incomplete. Nothing ran."
            block(call, "complete", ToolError(Code.INVALID_ARGUMENTS, message))
    elif calls:
        await asyncio.gather(*(_vet(lease, call) for call in calls))
    return calls


def new_call(lease: Lease, position: int, call: Call, signature: str = "") -> ToolCall:
    conversation = lease.conversation
    assert conversation.turn_id, "A lease is on a turn."
    return ToolCall(
        conversation_id=conversation.id,
        position=position,
        turn_id=conversation.turn_id,
        round=conversation.rounds + 1,
        scene=conversation.scene,
        catalog_version=lease.catalog.version,
        tool_name=storable(call.name)[:200],
        arguments_text=storable(call.arguments)[: MAX_LENGTH + 1],
        provider_id=storable(call.provider_id),
        extras={signature: call.extras} if call.extras else None,
        gate={"passed": []},
        label=_("Working on it"),
    )


def block(call: ToolCall, check: str, error: ToolError) -> None:
    call.state, call.error = CallState.BLOCKED, error.as_json()
    call.gate["failed"] = check


async def _vet(lease: Lease, call: ToolCall) -> None:
    step = "gate"
    try:
        judge = partial(gate.judge, call.tool_name, call.arguments_text, lease.gate_context)
        # The hop to a thread costs more than checking a usual call does.
        quick = len(call.arguments_text) < 2000 and not lease.conversation.history_from
        verdict: gate.Verdict = judge() if quick else await _guarded(judge)
        _note_verdict(call, verdict)
        if verdict.error:
            block(call, verdict.failed or step, verdict.error)
        elif verdict.tool.spec.permission is Permission.READONLY:
            call.state = CallState.QUEUED
        else:
            step = "details"
            await _put_on_card(lease, call, verdict)
    except ToolError as error:
        block(call, step, error)
    except Exception:
        logger.exception("A call to %s could not be checked.", call.tool_name)
        call.exception = storable(traceback.format_exc())
        block(call, step, ToolError(Code.INTERNAL_ERROR, "The call could not be checked."))


def _note_verdict(call: ToolCall, verdict: gate.Verdict) -> None:
    call.gate = {"passed": verdict.passed, "origins": verdict.origins}
    if verdict.ungrounded:
        call.gate["ungrounded"] = [
            {"path": found.path, "name": found.name, "title": found.title, "value": found.value}
            for found in verdict.ungrounded[:10]
        ]
    call.arguments = verdict.arguments
    if verdict.found:
        spec = verdict.found.spec
        call.label = translated(spec.label) or humanize(spec.name)
        call.permission, call.writes = spec.permission, spec.writes
    else:
        with suppress(ToolError):
            call.arguments = parse_arguments(call.arguments_text)


async def _put_on_card(lease: Lease, call: ToolCall, verdict: gate.Verdict) -> None:
    arguments = with_defaults(verdict.tool, call.arguments)
    code = registry.tools.get(call.tool_name)
    if code is None:
        raise ToolError(Code.UNAVAILABLE, f"{call.tool_name} is not installed.", retryable=False)
    details: Mapping[Any, Any] = {}
    if code.details:
        context = ToolContext(lease.user, str(call.conversation_id), str(call.id))
        fetch = partial(code.details, context, **code.signature.bind(arguments))
        details = await _guarded(fetch, verdict.tool.spec.timeout) or {}
    expires_at = timezone.now() + timedelta(seconds=settings.CARD_TTL)
    call.card = build_card(
        tool=verdict.tool, arguments=arguments, details=details, expires_at=expires_at
    )
    call.state, call.arguments, call.due_at = CallState.AWAITING_USER, arguments, expires_at


async def _guarded(work: Callable[[], Any], timeout: float | None = None) -> Any:
    """Run code that may be slow or hang, off the event loop and in the customer's language."""
    if not inspect.iscoroutinefunction(work):
        work = translation.override(translation.get_language())(work)
    try:
        async with _threads, asyncio.timeout(timeout or settings.TOOL_TIMEOUT):
            return await asyncio.wrap_future(running.start(work))
    except TimeoutError:
        raise ToolError(Code.TIMEOUT, "The call could not be checked in time.") from None
