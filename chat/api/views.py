from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.errors import Forbidden, Refusal
from agent import actions
from agent.model.status import model_status
from approvals.decisions import decide, get_card
from approvals.settling import settle_call
from chat import inputs
from chat.api.access import actor
from conversations.models import Conversation
from conversations.reading import events_after, get_conversation, own_conversations
from tools.traces import trace_of

_LIST_LENGTH = 100


@api_view(["GET", "POST"])
def conversations(request: Request) -> Response:
    if request.method == "GET":
        latest = own_conversations(actor(request))[:_LIST_LENGTH]
        return Response({"results": [_summary(conversation) for conversation in latest]})
    given = inputs.parse(inputs.NewConversation, request.body)
    created = actions.start_conversation(
        actor=actor(request), scene=given.scene or "", time_zone=given.time_zone or ""
    )
    return Response(_summary(created), 201)


@api_view(["GET"])
def conversation(request: Request, conversation_id: UUID) -> Response:
    found = get_conversation(conversation_id=conversation_id, actor=actor(request))
    return Response(_summary(found))


@api_view(["POST"])
def messages(request: Request, conversation_id: UUID) -> Response:
    given = inputs.parse(inputs.NewMessage, request.body)
    message = actions.send_message(
        conversation=get_conversation(conversation_id=conversation_id, actor=actor(request)),
        actor=actor(request),
        text=given.text,
        client_id=given.client_id or "",
    )
    return Response({"id": str(message.id)}, 202)


@api_view(["POST"])
def stop(request: Request, conversation_id: UUID) -> Response:
    actions.stop_turn(conversation_id=conversation_id, actor=actor(request))
    return Response({})


@api_view(["GET"])
def events(request: Request, conversation_id: UUID) -> Response:
    after = inputs.parse_after(request.query_params.get("after", "0"))
    found = get_conversation(conversation_id=conversation_id, actor=actor(request))
    return Response({"events": events_after(found.id, after)})


@api_view(["POST"])
def decision(request: Request, call_id: UUID) -> Response:
    call = get_card(call_id=call_id, actor=actor(request))
    given = inputs.parse(inputs.CardDecision, request.body)
    call = decide(call=call, actor=actor(request), decision=given.decision, edits=given.arguments)
    return Response({"id": str(call.id), "state": call.state})


@api_view(["POST"])
def again(request: Request, call_id: UUID) -> Response:
    actions.offer_again(call=get_card(call_id=call_id, actor=actor(request)), actor=actor(request))
    return Response({}, 202)


@api_view(["GET"])
def calls(request: Request) -> Response:
    if not actor(request).is_support:
        raise Forbidden("staff_only", _("Only staff can read traces."))
    try:
        conversation_id = UUID(request.query_params.get("conversation", ""))
    except ValueError:
        raise Refusal("invalid_request", _("`conversation` must be a conversation's id.")) from None
    found = get_conversation(conversation_id=conversation_id, actor=actor(request))
    made = found.calls.select_related("decided_by").order_by("message_position", "position")
    return Response({"results": [trace_of(call) for call in made]})


@api_view(["POST"])
def settle(request: Request, call_id: UUID) -> Response:
    succeeded = inputs.parse(inputs.Settlement, request.body).outcome == "succeeded"
    call = settle_call(call_id=call_id, actor=actor(request), succeeded=succeeded)
    return Response({"id": str(call.id), "state": call.state})


@api_view(["GET"])
def model(request: Request) -> Response:
    return Response(asdict(model_status()))


def _summary(conversation: Conversation) -> dict[str, Any]:
    return {
        "id": str(conversation.id),
        "mode": conversation.mode,
        "scene": conversation.scene or None,
        "title": conversation.title,
        "updated_at": conversation.updated_at.isoformat(),
    }
