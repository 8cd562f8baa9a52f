"""One round of a turn: the model's next move, judged by the gate."""

import asyncio
import time
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from agent import asking, budget, prompt
from agent.drafts import Drafter
from agent.follow_ups import own_call, waiting_for_value
from agent.lease import Lease
from agent.model.client import Model
from agent.model.status import model_status
from agent.model.transcript import Call, Fault, Finish, ModelError, Reply, Request
from agent.notices import fault_notice, with_reassurance
from agent.proposals import block, new_call, vet_calls
from agent.steps import Step
from tools.errors import Code, ToolError
from tools.models import CallState, ToolCall

_SHRINK_ATTEMPTS = 3
_MAX_REPLY_ROOM = 4096


async def play_round(lease: Lease, model: Model) -> Step:
    signature = model.endpoint.signature
    previous = lease.history.calls_of(lease.history.messages[-1])
    stuck = [call for call in previous if asking.is_ungrounded(call)]
    step = Step()
    reply = own_call(lease, signature)
    ours = reply is not None
    if reply is None:
        if lease.conversation.rounds >= lease.max_rounds:
            return _ask(step, stuck[0]) if stuck else _out_of_rounds(step)
        # After an invented id the reply is not streamed, because it may have to be withheld.
        drafter = Drafter(lease.conversation, silent=bool(stuck))
        try:
            reply = await _consult(lease, model, drafter, step)
        except ModelError as error:
            step.trace |= {"fault": error.fault, "detail": ascii(str(error))[1:-1]}
            step.failed, step.notice = True, fault_notice(error.fault)
            return step
        step.message_id = drafter.message_id
    if reply.leaked and not reply.calls:
        return _misconfigured(lease, step, reply)
    step.text, step.extras = reply.text, {signature: reply.extras} if reply.extras else None
    step.calls = await vet_calls(lease, reply, signature)
    if stuck and not step.calls:
        _take_over_question(step, stuck, previous)
    elif (stuck or ours) and all(map(asking.is_ungrounded, step.calls)):
        step.text = ""
        _ask(step, step.calls[0])
    elif reply.finish is Finish.CUT_OFF and not step.calls:
        step.notice = _("The answer reached its length limit and was cut short.")
    return step


async def _consult(lease: Lease, model: Model, drafter: Drafter, step: Step) -> Reply:
    while model_status().state == "loading":  # noqa: ASYNC110  Set from another thread, once.
        await asyncio.sleep(0.25)
    if model_status().state == "failed":
        raise ModelError(Fault.NOT_SET, model_status().message)
    whole = Request(
        prompt.instructions(lease.scene, lease.conversation.time_zone),
        lease.history.entries(model.endpoint.signature),
        [tool.definition for tool in lease.tools],
    )
    room = _room(lease)
    started = time.perf_counter()
    try:
        for attempts_left in reversed(range(_SHRINK_ATTEMPTS)):
            request = budget.fit(whole, room)
            estimated = budget.estimate_request(request)
            try:
                reply = await model.answer(request, drafter)
                break
            except ModelError as error:
                if error.fault is not Fault.TOO_LONG or not attempts_left:
                    raise
                room = budget.halve(request)
    finally:
        elapsed_ms = round((time.perf_counter() - started) * 1000)
        step.trace |= {"model": model.endpoint.name, "ms": elapsed_ms}
    step.history_from = request.entries[0].position
    step.trace |= {
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
        "estimated_tokens": estimated,
    }
    return reply


def _room(lease: Lease) -> int:
    """The prompt's budget, less where the provider last counted more than was estimated."""
    context: int = settings.CONTEXT_TOKENS
    traces: Any = (message.trace for message in reversed(lease.history.messages) if message.trace)
    last: dict[str, int] = next(traces, {})
    # Never more: Ollama reports the count of what it silently kept.
    undercount = last.get("prompt_tokens", 0) / last.get("estimated_tokens", 1)
    return int((context - min(context // 8, _MAX_REPLY_ROOM)) / min(max(undercount, 1), 2))


def _ask(step: Step, call: ToolCall) -> Step:
    step.question, step.follow_up = asking.question_for(call), waiting_for_value(call)
    return step


def _take_over_question(step: Step, stuck: list[ToolCall], previous: list[ToolCall]) -> None:
    """The model answered in words. They stand if they ask, or report another call's result."""
    sound = not asking.repeats_the_mistake(step.text, stuck)
    if sound and asking.asks(step.text):
        step.follow_up = waiting_for_value(stuck[0])
    elif sound and any(call.state != CallState.BLOCKED for call in previous):
        _ask(step, stuck[0])
    else:
        step.trace["withheld"] = step.text
        step.text, step.follow_up = asking.question_for(stuck[0]), waiting_for_value(stuck[0])


def _out_of_rounds(step: Step) -> Step:
    step.failed, step.trace = True, {"fault": "round_limit"}
    step.notice = _(
        "The assistant has reached its limit of steps for one message. "
        "What it has done so far is kept: write “continue” and it will go on."
    )
    return step


def _misconfigured(lease: Lease, step: Step, reply: Reply) -> Step:
    detail = (
        "The provider is set up wrongly: it sent a tool call as plain text. "
        "Turn on its tool-call parser, or use a chat template that supports tools."
    )
    call = new_call(lease, 0, Call(arguments=reply.leaked))
    block(call, "structured", ToolError(Code.PROVIDER_MISCONFIGURED, detail))
    step.calls, step.failed = [call], True
    step.trace |= {"fault": "misconfigured", "detail": detail}
    step.notice = with_reassurance(_("The assistant's model is not set up to use tools."))
    return step
