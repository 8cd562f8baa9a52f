"""From the calls in a reply to rows: blocked, on a card, or queued for a worker."""

import asyncio
import copy
import logging
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agent.lease import Lease
from agent.model.transcript import Call, Finish, Reply
from agent.moves import MOVES
from approvals.cards import build_card, with_defaults
from storage.fields import storable
from tools import gate, running
from tools.arguments import MAX_LENGTH, parse_arguments
from tools.code_checks import has_code_checks
from tools.errors import Code, ToolError
from tools.locks import lock_key
from tools.models import CallState, ToolCall
from tools.registry import registry
from tools.signature import ToolContext
from tools.specs import Permission
from tools.unknowns import action_of, is_unsettled
from tools.wording import humanize, translated

logger = logging.getLogger(__name__)

MAX_CALLS = 32
# Each of these threads may hold a database connection, and one tool cannot take them all.
_threads = asyncio.Semaphore(24)
_threads_by_tool: dict[str, asyncio.Semaphore] = {}


async def vet_calls(lease: Lease, reply: Reply, signature: str) -> list[ToolCall]:
    # The rest are dropped from the reply as well, so no call goes without a result.
    proposed = reply.calls[:MAX_CALLS]
    calls = [new_call(lease, index, call, signature) for index, call in enumerate(proposed)]
    taken = set()
    for call in calls:
        if not call.provider_id or call.provider_id in taken:
            call.provider_id = f"call_{call.id.hex}"
        taken.add(call.provider_id)
        call.token_cost = reply.tokens // len(calls)
    if reply.finish is Finish.CUT_OFF:
        message = "The reply was cut off, so the arguments may be incomplete. Nothing ran."
        return [
            block(call, "complete", ToolError(Code.INVALID_ARGUMENTS, message)) for call in calls
        ]
    if len(calls) > 1:
        return _without_doubles(await asyncio.gather(*(_vet_safely(lease, call) for call in calls)))
    return [await _vet_safely(lease, call) for call in calls]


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


def block(call: ToolCall, check: str, error: ToolError) -> ToolCall:
    call.state, call.error = CallState.BLOCKED, error.as_json()
    call.gate = call.gate | {"failed": check}
    call.card = call.due_at = call.action = None
    return call


async def _vet_safely(lease: Lease, call: ToolCall) -> ToolCall:
    # On a copy, which code that overruns its time can no longer spoil.
    vet = partial(MOVES.get(call.tool_name, _vet), lease, copy.copy(call))
    try:
        return vet() if _is_quick(lease, call) else await _off_the_loop(lease, call.tool_name, vet)
    except ToolError as error:
        failure = error
    except Exception:
        logger.exception("A call to %s could not be checked.", call.tool_name)
        call.exception = storable(traceback.format_exc())
        failure = ToolError(Code.INTERNAL_ERROR, "The call could not be checked.")
    with suppress(ToolError):
        call.arguments = parse_arguments(call.arguments_text)
    return block(call, "gate", failure)


def _is_quick(lease: Lease, call: ToolCall) -> bool:
    """A plain read needs no database and none of the deployment's code, so no thread either."""
    tool, code = lease.catalog.tools.get(call.tool_name), registry.tools.get(call.tool_name)
    if not tool or not code or code.lock or has_code_checks(tool.name):
        return False
    plain = tool.spec.permission is Permission.READONLY and tool.spec.ungrounded == "block"
    return plain and len(call.arguments_text) < 2000 and not lease.conversation.history_from


async def _off_the_loop(lease: Lease, name: str, vet: Callable[[], ToolCall]) -> ToolCall:
    tool = lease.catalog.tools.get(name)
    share = _threads_by_tool.setdefault(name if tool else "", asyncio.Semaphore(8))
    loop = asyncio.get_running_loop()
    try:
        async with asyncio.timeout((tool and tool.spec.timeout) or settings.TOOL_TIMEOUT):
            # The tool's share is held until the thread ends, which bounds those left behind.
            await share.acquire()
            job = None
            try:
                async with _threads:
                    job = running.start(translation.override(lease.conversation.language)(vet))
                    job.add_done_callback(lambda _: loop.call_soon_threadsafe(share.release))
                    vetted: ToolCall = await asyncio.wrap_future(job)
                    return vetted
            finally:
                if job is None:
                    share.release()
    except TimeoutError:
        raise ToolError(Code.TIMEOUT, "The call could not be checked in time.") from None


def _vet(lease: Lease, call: ToolCall) -> ToolCall:
    caller = ToolContext(lease.user, str(call.conversation_id), str(call.id))

    def action(verdict: gate.Verdict) -> str:
        return action_of(
            lease.user.pk, verdict.tool, with_defaults(verdict.tool, verdict.arguments)
        )

    context = replace(
        lease.gate_context, caller=caller, is_unsettled=lambda found: is_unsettled(action(found))
    )
    verdict = gate.judge(call.tool_name, call.arguments_text, context)
    _note_verdict(call, verdict)
    try:
        if verdict.error:
            raise verdict.error
        _admit(call, verdict, caller)
    except ToolError as error:
        error.or_try(lease.catalog.alternatives(call.tool_name, lease.user.role))
        return block(call, verdict.failed or "details", error)
    call.action = action(verdict) if call.writes else None
    return call


def _note_verdict(call: ToolCall, verdict: gate.Verdict) -> None:
    call.gate = {"passed": verdict.passed, "origins": verdict.origins}
    if verdict.ungrounded:
        call.gate["ungrounded"] = [
            {"path": found.path, "name": found.name, "title": found.title, "value": found.value}
            for found in verdict.ungrounded[:10]
        ]
    if verdict.doubts:
        call.gate["raised"] = [doubt.reason for doubt in verdict.doubts]
    call.arguments = verdict.parsed
    if verdict.parsed is None:
        with suppress(ToolError):
            call.arguments = parse_arguments(call.arguments_text)
    if verdict.found:
        spec = verdict.found.spec
        call.label = translated(spec.label) or humanize(spec.name)
        call.permission, call.writes, call.vouches = verdict.permission, spec.writes, spec.vouches
        call.retry_safe = spec.idempotent or not spec.writes


def _admit(call: ToolCall, verdict: gate.Verdict, caller: ToolContext) -> None:
    code = registry.tools.get(call.tool_name)
    if code is None:
        raise ToolError(Code.UNAVAILABLE, f"{call.tool_name} is not installed.", retryable=False)
    call.lock_key = lock_key(code, caller, call.arguments)
    if verdict.permission is Permission.READONLY:
        call.state = CallState.QUEUED
        return
    call.arguments = with_defaults(verdict.tool, call.arguments)
    details = code.ask(code.details, caller, call.arguments) if code.details else None
    call.state = CallState.AWAITING_USER
    call.due_at = timezone.now() + timedelta(seconds=settings.CARD_TTL)
    call.card = build_card(verdict, call.arguments, details or {}, expires_at=call.due_at)


def _without_doubles(calls: list[ToolCall]) -> list[ToolCall]:
    """Two cards for the very same write would invite paying twice."""
    seen = []
    for call in calls:
        if call.writes and call.state != CallState.BLOCKED:
            if (call.tool_name, call.arguments) in seen:
                error = ToolError(Code.REPEATED_CALL, "This reply already makes this very call.")
                block(call, "not_repeated", error)
            seen.append((call.tool_name, call.arguments))
    return calls
