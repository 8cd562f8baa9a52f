"""Putting the conversation to a model, within its context."""

import asyncio
import logging
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from django.conf import settings

from agent import budget, prompt, spending
from agent.drafts import Drafter
from agent.lease import Lease
from agent.model.client import Model
from agent.model.fallback import Models
from agent.model.status import model_status
from agent.model.transcript import Entry, Fault, ModelError, Reply, Request
from agent.moves import offered_moves
from agent.steps import Step

logger = logging.getLogger(__name__)

_SHRINK_ATTEMPTS = 3
_MAX_REPLY_ROOM = 4096


async def consult(lease: Lease, models: Models, drafter: Drafter, step: Step) -> tuple[Reply, str]:
    """The reply, and the signature of the model that gave it."""
    while model_status().state == "loading":  # noqa: ASYNC110  Set from another thread, once.
        await asyncio.sleep(0.25)
    if model_status().state == "failed":
        raise ModelError(Fault.NOT_SET, model_status().message)
    started = time.perf_counter()
    *earlier, last = models.in_order()
    try:
        for model in earlier:
            try:
                return await _ask(lease, model, drafter, step), model.endpoint.signature
            except ModelError as error:
                if not models.hands_over(model, error):
                    raise
                logger.warning("Asking %s instead. %s", last.endpoint.name, error)
                drafter.restart()
        return await _ask(lease, last, drafter, step), last.endpoint.signature
    finally:
        step.trace["ms"] = round((time.perf_counter() - started) * 1000)


async def _ask(lease: Lease, model: Model, drafter: Drafter, step: Step) -> Reply:
    step.trace["model"] = model.endpoint.name
    whole = Request(
        prompt.instructions(lease.catalog.assistant, lease.scene, lease.conversation.time_zone),
        lease.history.entries(model.endpoint.signature, lease.catalog),
        [*(tool.definition for tool in lease.tools), *offered_moves(lease)],
    )
    room = _room(lease)
    for attempts_left in reversed(range(_SHRINK_ATTEMPTS)):
        request = budget.fit(whole, room)
        if model.wants_reply_after_results:
            request = replace(request, entries=list(_bridged(request.entries)))
        estimated = budget.estimate_request(request)
        try:
            reply = await model.answer(request, drafter)
            break
        except asyncio.CancelledError:  # Stop and a new message do not make the prompt free.
            spending.count(lease, estimated)
            raise
        except ModelError as error:
            if attempts_left and error.fault is Fault.TOO_LONG:
                room = budget.halve(request)
            elif attempts_left and "'user' after role 'tool'" in str(error).replace("\\", ""):
                model.wants_reply_after_results = True
            else:
                raise
    spending.count(lease, reply.tokens or estimated + budget.estimate(reply.text))
    step.history_from = request.entries[0].position
    step.trace |= {
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
        "estimated_tokens": estimated,
    }
    return reply


def _bridged(entries: list[Entry]) -> Iterator[Entry]:
    """Mistral refuses a customer's message straight after a result, as when it cancels a card."""
    for entry, following in zip_longest(entries, entries[1:]):
        yield entry
        if entry.calls and following and following.role == "user":
            yield Entry("assistant", "…")


def _room(lease: Lease) -> int:
    """The prompt's budget, less where the provider last counted more than was estimated."""
    context: int = settings.CONTEXT_TOKENS
    traces: Any = (message.trace for message in reversed(lease.history.messages) if message.trace)
    last: dict[str, int] = next(traces, {})
    # Never more: Ollama reports the count of what it silently kept.
    undercount = last.get("prompt_tokens", 0) / last.get("estimated_tokens", 1)
    return int((context - min(context // 8, _MAX_REPLY_ROOM)) / min(max(undercount, 1), 2))
