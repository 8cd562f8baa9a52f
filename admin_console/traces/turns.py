"""Lists of turns, and one turn's timeline."""

from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from pydantic import BaseModel, Field

from admin_console.pages.frame import admin_member, console_page
from admin_console.traces.calls import SECTION
from admin_console.traces.steps import cost_of, step_context
from chat import inputs
from insights.calls.search import Cursor
from insights.calls.wording import TURN_STATES, duration, status_of
from insights.turns.listing import Thread, recent_threads, thread_of
from insights.turns.scale import bars
from insights.turns.timeline import Kind, get_turn

_ICONS = {Kind.MESSAGE: "chat", Kind.ROUTING: "route", Kind.MODEL: "spark", Kind.CALL: "tool"}
_ICONS |= {Kind.PERSON: "people", Kind.QUEUE: "clock", Kind.RUN: "play"}


class Asked(BaseModel):
    ended: str = Field(default="", pattern=f"^({'|'.join(TURN_STATES)})?$")
    customer: str = Field(default="", max_length=150, pattern=r"^[^\x00]*$")
    after: str = ""
    before: int | None = Field(default=None, ge=1)


@login_required
@require_safe
def recent_turns(request: HttpRequest) -> HttpResponse:
    actor, asked = admin_member(request), inputs.parse_query(Asked, request.GET)
    threads, more = recent_threads(
        ended=asked.ended,
        customer=asked.customer.strip(),
        after=Cursor.parse(asked.after),
        actor=actor,
    )
    context = {
        "threads": list(map(_listed, threads)),
        "next": more,
        "asked": asked,
        "endings": TURN_STATES.items(),
    }
    return console_page(request, "console/traces/turns.html", SECTION, context)


@login_required
@require_safe
def conversation_turns(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    actor, asked = admin_member(request), inputs.parse_query(Asked, request.GET)
    thread = thread_of(conversation_id=conversation_id, before=asked.before, actor=actor)
    context = {"thread": _listed(thread)}
    return console_page(request, "console/traces/conversation.html", SECTION, context)


@login_required
@require_safe
def turn_page(request: HttpRequest, conversation_id: UUID, turn_id: UUID) -> HttpResponse:
    turn = get_turn(conversation_id=conversation_id, turn_id=turn_id, actor=admin_member(request))
    steps = turn.steps
    context = {
        "conversation_id": conversation_id,
        "turn_id": turn_id,
        "turn_status": status_of(turn.state),
        "turn_took": duration(turn.ms),
        "has_waits": any(step.kind is Kind.PERSON for step in steps),
        "tokens": f"{sum(step.usage.tokens for step in steps if step.usage):,}",
        "turn_cost": cost_of(steps),
        "model_calls": sum(step.kind is Kind.MODEL for step in steps),
        "tool_calls": sum(step.kind is Kind.CALL for step in steps),
        "lines": [
            {"step": step, "bar": bar, "icon": _ICONS[step.kind], "took": duration(step.ms or None)}
            for step, bar in zip(steps, bars(steps), strict=True)
        ],
        **step_context(turn, request.GET.get("step", "")),
    }
    return console_page(request, "console/traces/turn.html", SECTION, context)


@require_safe
def one_step(request: HttpRequest, conversation_id: UUID, turn_id: UUID) -> HttpResponse:
    turn = get_turn(conversation_id=conversation_id, turn_id=turn_id, actor=admin_member(request))
    context = step_context(turn, request.GET.get("step", ""))
    return render(request, "console/traces/_step.html", context)


def _listed(thread: Thread) -> dict[str, Any]:
    turns = [
        {
            "turn": turn,
            "status": status_of(turn.state),
            "took": duration(turn.ms),
            "calls": [(call, status_of(call.state)) for call in turn.calls],
        }
        for turn in thread.turns
    ]
    return {"conversation": thread.conversation, "before": thread.before, "turns": turns}
