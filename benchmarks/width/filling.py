"""A site that has been in use. Everything in it grows with `scale`."""

import json
from dataclasses import dataclass
from datetime import timedelta

from benchmarks.width.bench import request, tool_turn
from tests.support.people import Chat, Person
from tests.support.site import ROOT, Site


@dataclass(frozen=True)
class Filled:
    site: Site
    scale: int
    admin: Person
    chat: Chat
    """The customer's longest."""
    routes: list[str]


def fill(site: Site, scale: int) -> Filled:
    admin, customer = site.person("admin"), site.person()
    for _ in range(16 * scale):
        chat = customer.starts()
        customer.approves(chat.says(request("Refund")).until_card()).raise_for_status()
        chat.until_ended()
        chat.hang_up()
    chat = customer.starts()
    for _ in range(25 * scale):
        tool_turn(chat)
    code = f"from {__name__} import store; store({scale}, {admin.username!r}, {chat.id!r})"
    routes = site.run("shell", "--no-imports", "-c", code, PYTHONPATH=str(ROOT)).stdout
    return Filled(site, scale, admin, chat, json.loads(routes))


def store(scale: int, admin: str, conversation_id: str) -> None:
    """In `handrail shell`, for what is slow to make through the API. Prints the site's routes."""
    from django.urls import get_resolver
    from django.utils import timezone

    from agent.memory.models import Memory
    from benchmarks import inbox_data
    from benchmarks.console.pages import _routes
    from conversations.models import Conversation
    from tools.models import CallState, ToolCall

    waiting = list(ToolCall.objects.filter(state=CallState.AWAITING_STAFF).values_list("id"))
    in_doubt = ToolCall.objects.filter(id__in=[pk for (pk,) in waiting[::2]])
    in_doubt.update(state=CallState.UNKNOWN, due_at=None, attempts=1, doubts=[1])
    conversation = Conversation.objects.get(pk=conversation_id)
    Memory.objects.bulk_create(
        Memory(
            owner=conversation.owner,
            conversation=conversation,
            kind=Memory.Kind.FACT,
            topic=Memory.Topic.PREFERENCE,
            text=f"I prefer parcels at door {number}.",
            expires_at=timezone.now() + timedelta(days=1),
        )
        for number in range(5 * scale)
    )
    inbox_data.fill(2000 * scale, admin)
    print(json.dumps(list(_routes(get_resolver().url_patterns))))
