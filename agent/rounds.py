"""One round of a turn: the model's next move, judged by the gate."""

from django.utils.translation import gettext as _

from agent import asking
from agent.consulting import consult
from agent.drafts import Drafter
from agent.follow_ups import own_call, waiting_for_value
from agent.lease import Lease
from agent.limits import limit_reached
from agent.model.fallback import Models
from agent.model.transcript import Call, Fault, Finish, ModelError, Reply
from agent.moves import ASK_FOR_PERSON
from agent.notices import MODEL_IS_DOWN, fault_notice, limit_notice, with_reassurance
from agent.proposals import vet_calls
from agent.steps import Step
from agent.summaries import summarise_results
from agent.vetting import block, new_call
from conversations.models import Reason
from tools.errors import Code, ToolError
from tools.lifecycle import IN_FLIGHT
from tools.models import CallState, ToolCall


async def play_round(lease: Lease, models: Models) -> Step:
    signature = models.first().endpoint.signature
    previous = lease.history.latest_calls
    stuck = [call for call in previous if asking.is_ungrounded(call)]
    step = Step()
    reply = own_call(lease, signature)
    ours = reply is not None
    if reply is None:
        if limit := limit_reached(lease):
            can_ask = stuck and limit in (Reason.ROUNDS, Reason.RETRIES)
            return _ask(step, stuck[0]) if can_ask else _at_limit(step, limit)
        await summarise_results(lease, models, previous)
        # After an invented id the reply is not streamed, because it may have to be withheld.
        drafter = Drafter(lease.conversation, silent=bool(stuck))
        try:
            reply, signature = await consult(lease, models, drafter, step)
        except ModelError as error:
            step.trace |= {"fault": error.fault, "detail": ascii(str(error))[1:-1]}
            step.failed, step.notice = True, fault_notice(error.fault)
            if error.fault is Fault.FILTERED:  # Left in, it would fail every later turn too.
                step.withdrawn = lease.history.unanswered_messages()
            step.handoff = Reason.MODEL_DOWN if error.fault in MODEL_IS_DOWN else None
            return step
        finally:
            step.tokens = lease.tokens
        step.message_id = drafter.message_id
    if reply.leaked and not reply.calls:
        return _misconfigured(lease, step, reply)
    step.text, step.extras = reply.text, {signature: reply.extras} if reply.extras else None
    step.calls = await vet_calls(lease, reply, signature)
    if ours:  # Offering it again does not let the operator who first proposed it approve it.
        step.calls[0].proposed_by_id = lease.conversation.follow_up.get("proposer")
    if any(c.tool_name == ASK_FOR_PERSON and c.state == CallState.SUCCEEDED for c in step.calls):
        step.handoff = Reason.MODEL_ASKED
        for call in step.calls:
            if call.state in IN_FLIGHT:
                block(call, "handoff", ToolError(Code.CANCELLED, "A person is taking over."))
    elif stuck and not step.calls:
        _take_over_question(step, stuck, previous)
    elif (stuck or ours) and all(map(asking.is_ungrounded, step.calls)):
        step.text = ""
        _ask(step, step.calls[0])
    elif reply.finish is Finish.CUT_OFF and not step.calls:
        step.notice = _("The answer reached its length limit and was cut short.")
    return step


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


def _at_limit(step: Step, limit: Reason) -> Step:
    step.failed, step.trace, step.notice = True, {"fault": limit}, limit_notice(limit)
    step.handoff = limit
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
