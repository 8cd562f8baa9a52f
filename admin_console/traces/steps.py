"""What is shown beside the timeline for the chosen step."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from admin_console.traces.calls import call_context
from agent.model.transcript import Request
from agent.past_requests import request_behind
from insights.calls.wording import duration, laid_out
from insights.turns.timeline import Kind, Step

_DECISIONS = {
    "offer": _("Offer the best tools"),
    "clarify": _("Unsure between scenes"),
    "none": _("No tool fits"),
}


def step_context(step: Step, steps: list[Step]) -> dict[str, Any]:
    if step.call:
        return call_context(step.call)
    assert step.message
    message, trace = step.message, step.message.trace or {}
    context = {"message": message, "trace": trace, "took": duration(step.ms)}
    if step.kind is Kind.ROUTING:
        decision = trace["routing"]["decision"]
        context |= {"routing": trace["routing"], "decision": _DECISIONS.get(decision, decision)}
    elif step.kind is Kind.MODEL:
        request = request_behind(message)
        context["sent"] = request and _readable(request)
        context["proposed"] = [
            (each.call, laid_out(each.call.arguments_text))
            for each in steps
            if each.kind is Kind.CALL
            and each.call
            and each.call.message_position == message.position
        ]
    return context


def _readable(request: Request) -> dict[str, Any]:
    """Without the provider's opaque fields, such as reasoning, which are never shown."""
    return {
        "instructions": request.instructions,
        "tools": [(tool["name"], laid_out(tool)) for tool in request.tools],
        "entries": [
            {
                "role": entry.role,
                "text": entry.text,
                "calls": [(call.name, call.arguments, call.result) for call in entry.calls],
            }
            for entry in request.entries
        ],
    }
