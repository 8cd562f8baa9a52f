"""The JSON that clients send, checked the same way over REST and the socket."""

from typing import Any, Literal, TypeVar

from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError

from accounts.errors import Refusal
from approvals.decisions import Decision
from tools.specs import explain

M = TypeVar("M", bound=BaseModel)


class NewConversation(BaseModel):
    scene: str | None = None
    time_zone: str | None = None


class NewMessage(BaseModel):
    text: str
    client_id: str | None = None


class MessageFrame(NewMessage):
    type: Literal["message"]


class CardDecision(BaseModel):
    decision: Decision
    arguments: dict[str, Any] | None = None


class Settlement(BaseModel):
    outcome: Literal["succeeded", "failed"]


def parse(shape: type[M], body: str | bytes) -> M:
    try:
        return shape.model_validate_json(body or "{}")
    except ValidationError as error:
        broken = error.errors()[0]["type"] == "json_invalid"
        raise Refusal("invalid_json" if broken else "invalid_request", explain(error)) from None


def parse_after(value: str) -> int:
    if not (value.isascii() and value.isdecimal() and len(value) < 10):
        raise Refusal("invalid_request", _("`after` must be the number of an event, or 0."))
    return int(value)
