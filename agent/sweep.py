"""Repairs from the database whatever a lost hint or a dead process left undone."""

import asyncio
import itertools
import logging
from collections.abc import Callable
from functools import partial
from uuid import UUID

from django.contrib.sessions.models import Session
from django.db import InterfaceError, OperationalError
from django.utils import timezone

from accounts import limits
from agent.deliveries import deliver_due
from agent.handoff import requeue_abandoned
from agent.lease import lapsed_leases
from agent.memory.keeping import forget_expired
from agent.memory.summaries import summarise_quiet_conversations
from agent.model.fallback import Models
from agent.privacy import retention
from agent.runner import Runner
from agent.spending import store_counts
from approvals.decisions import expire
from conversations.hub import hub
from conversations.log import Log, locked
from conversations.models import Conversation
from storage.periodic import repeat
from storage.threads import in_database
from tools import lifecycle
from tools.connectors.mcp.watching import watch_servers
from tools.dispatch import dispatch
from tools.models import CallState, ToolCall
from tools.recovery import recover_queued, recover_running, recover_unknown

logger = logging.getLogger(__name__)

INTERVAL_SECONDS = 2
_TIDY_SECONDS = 1800
_BATCH = 500
_REPAIRS: dict[str, Callable[[Log, ToolCall], bool | None]] = {
    CallState.AWAITING_USER: expire,
    CallState.AWAITING_STAFF: expire,
    CallState.QUEUED: recover_queued,
    CallState.RUNNING: recover_running,
    CallState.UNKNOWN: recover_unknown,
}


async def sweep_for_ever(runner: Runner, models: Models) -> None:
    # Each part keeps its own time, so a backlog of calls cannot make a lease lapse.
    await asyncio.gather(
        repeat(partial(_turns, runner), INTERVAL_SECONDS),
        repeat(_calls, INTERVAL_SECONDS),
        repeat(_sockets, INTERVAL_SECONDS),
        repeat(models.refresh, INTERVAL_SECONDS),
        repeat(store_counts, INTERVAL_SECONDS),
        repeat(deliver_due, INTERVAL_SECONDS),
        repeat(partial(in_database, requeue_abandoned), INTERVAL_SECONDS),
        repeat(partial(in_database, summarise_quiet_conversations), INTERVAL_SECONDS),
        repeat(retention.enforce, _TIDY_SECONDS),
        repeat(watch_servers, 60),
        repeat(_leftovers, _TIDY_SECONDS),
    )


async def _turns(runner: Runner) -> None:
    await runner.renew_leases()
    for conversation_id, fence in await in_database(lapsed_leases):
        runner.notice(conversation_id, fence, runnable=True)


async def _calls() -> None:
    for conversation_id, call_id in await in_database(_due_calls):
        try:
            if await in_database(_repair_call, conversation_id, call_id):
                dispatch(call_id)
        except (InterfaceError, OperationalError):
            raise
        except Exception:  # One call that cannot be repaired must not hold up the rest.
            logger.exception("Call %s could not be repaired.", call_id)


def _due_calls() -> list[tuple[UUID, UUID]]:
    due = ToolCall.objects.filter(due_at__lt=timezone.now()).order_by("due_at")
    return list(due.values_list("conversation_id", "id")[:_BATCH])


def _repair_call(conversation_id: UUID, call_id: UUID) -> bool:
    """Returns whether a worker should look at the call."""
    with locked(conversation_id) as log:
        # Read again under the lock: a click, a heartbeat or another sweep may have come first.
        call = next(iter(log.select(ToolCall, id=call_id, due_at__lt=timezone.now())), None)
        if call is None:
            return False
        send = _REPAIRS[call.state](log, call)
        lifecycle.carry_on(log)
    return bool(send)


async def _sockets() -> None:
    hub.forget_old_drafts()
    followed = iter(list(hub.followers))
    while batch := list(itertools.islice(followed, _BATCH)):
        for conversation_id, seq in await in_database(_log_lengths, batch):
            for follower in hub.followers.get(str(conversation_id), ()):
                follower.expect(seq)


def _log_lengths(conversation_ids: list[str]) -> list[tuple[UUID, int]]:
    return list(Conversation.objects.filter(pk__in=conversation_ids).values_list("id", "seq"))


async def _leftovers() -> None:
    await in_database(forget_expired)
    await in_database(limits.forget_ended_windows)
    await in_database(Session.objects.filter(expire_date__lt=timezone.now()).delete)
