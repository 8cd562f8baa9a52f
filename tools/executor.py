"""What a worker does with a call: claim it, run it under a deadline, store the outcome."""

import asyncio
import inspect
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from asgiref.sync import async_to_sync
from celery import shared_task
from django.db import InterfaceError, OperationalError
from django.utils import translation

from conversations import spans
from storage import rows, threads
from tools import breakers, effects, gate, running
from tools.catalog_store import state_query
from tools.claims import Claim, claim_call, require_approved
from tools.code_checks import has_code_checks
from tools.dispatch import TASK_NAME
from tools.endings import NotStarted, Outcome, outcome_of
from tools.errors import Code, ToolError
from tools.models import CallState, Effect, ToolCall
from tools.outcomes import record_outcome
from tools.receiving import CallTask
from tools.results import dumps, to_json
from tools.supervisor import Run, supervisor
from tools.unknowns import start_reconciling

logger = logging.getLogger(__name__)

_STORE_ATTEMPTS = 120


@shared_task(name=TASK_NAME, base=CallTask)
def run_call(call_id: str) -> None:
    try:
        threads.with_connection(_take, call_id)
    except (InterfaceError, OperationalError) as error:
        logger.warning("Call %s waits, as the database is out of reach: %s", call_id, error)


def _take(call_id: str) -> None:
    calls, state = (
        rows.query(ToolCall, related=("conversation", "owner"), id=call_id),
        state_query(),
    )
    rows.together(calls, state)
    for call in calls.result():
        if call.state == CallState.UNKNOWN:
            start_reconciling(call)
        elif call.state == CallState.QUEUED and (claim := claim_call(call, state.result())):
            supervisor.start(_Attempt(claim).run)


class _Attempt:
    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self._effects: set[Effect] = set()
        function = claim.code.function  # A decorator may hide a coroutine, or make one.
        self._is_async = any(map(inspect.iscoroutinefunction, (function, inspect.unwrap(function))))
        work = self._call_async if self._is_async else self._call
        self.run = Run(
            claim.tool.name, claim.tool.timeout, work, self._end, self._time_out, claim.beat
        )

    def _call(self) -> Any:
        with translation.override(self._claim.call.conversation.language):
            arguments = self._prepare()
            with self._observed():
                value = self._claim.code.function(self._claim.context, **arguments)
                if inspect.isawaitable(value):
                    value = async_to_sync(_awaited)(value)
                return to_json(value)

    async def _call_async(self) -> Any:
        with translation.override(self._claim.call.conversation.language):
            arguments = await asyncio.wrap_future(running.start(self._prepare))
            with self._observed():
                value = await _awaited(self._claim.code.function(self._claim.context, **arguments))
                return await asyncio.to_thread(to_json, value)

    @contextmanager
    def _observed(self) -> Iterator[None]:
        call = self._claim.call
        with (
            spans.tool_run(
                call.conversation_id, call.turn_id, call.id, call.tool_name, call.attempts
            ),
            effects.watching(None if call.writes else self._effects),
        ):
            yield

    def _prepare(self) -> dict[str, Any]:
        claim, call = self._claim, self._claim.call
        try:
            if call.card and has_code_checks(call.tool_name):
                context = gate.GateContext(
                    claim.catalog,
                    claim.context.user.role,
                    progress=call.conversation.workflows,
                    caller=claim.context,
                    confirmed=True,
                )
                text = dumps(call.arguments)
                verdict = gate.judge(call.tool_name, text, context, gate.CODE_RECHECKS)
                if verdict.error:
                    raise verdict.error
                require_approved(call, verdict.permission)
            arguments = claim.code.signature.bind(call.arguments, claim.context)
            if self.run.overdue:
                raise ToolError(Code.TIMEOUT, "The checks took too long, so the call did not run.")
        except Exception as error:
            raise NotStarted from error
        return arguments

    def _time_out(self) -> None:
        message = f"{self.run.tool} gave no answer in {self.run.timeout:g} seconds."
        error = ToolError(Code.TIMEOUT, message)
        self._store(Outcome(error=error, in_doubt=True, is_fault=True, overran=True))

    def _end(self, job: running.Job) -> None:
        claim = self._claim
        try:
            outcome = outcome_of(job, claim.call, claim.tool, claim.context, late=self.run.overdue)
            self._store(outcome, late=self.run.overdue)
        finally:
            supervisor.free_place(claim.tool.name)
            if claim.hold:
                _persistently(claim.hold.release)

    def _store(self, outcome: Outcome, *, late: bool = False) -> None:
        claim = self._claim
        if outcome.error:
            outcome.error.or_try(
                claim.catalog.alternatives(claim.tool.name, claim.context.user.role)
            )
        elapsed_ms = (time.monotonic() - self.run.started) * 1000

        # A retry would only wait for the lock that this attempt's thread still holds.
        keeps_lock = outcome.overran and claim.hold is not None and not self._is_async
        may_retry = not (claim.is_trial or keeps_lock)

        def store() -> None:
            if seen := self._effects.copy():  # Code that has overrun may still be adding to it.
                rows.update(ToolCall, {"id": claim.call.id}, seen_effect=min(seen).value)
            retried = record_outcome(claim.call, outcome, elapsed_ms, may_retry=may_retry)
            if late or retried:
                return
            if outcome.is_fault:
                breakers.note_fault(claim.tool.name)
            elif claim.breaker_has_faults:
                breakers.reset(claim.tool.name)

        _persistently(store)


async def _awaited(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


def _persistently(work: Callable[[], None]) -> None:
    """Keep trying while the database is away: this is the only record of what happened."""
    for _ in range(_STORE_ATTEMPTS):
        try:
            return threads.wait_for_database(work)
        except (InterfaceError, OperationalError) as error:
            logger.warning("The outcome of a call is not stored yet: %s", error)
            time.sleep(1)
    return None
