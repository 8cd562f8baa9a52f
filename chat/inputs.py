"""The JSON that clients send, checked the same way over REST and the socket."""

from typing import Any, Literal, TypeVar

from django.http import QueryDict
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, ValidationError

from accounts.errors import Refusal
from agent.actions import MAX_MESSAGE_LENGTH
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
    reason: str | None = Field(default=None, max_length=1000)
    revision: int | None = None


class Release(BaseModel):
    note: str | None = Field(default=None, max_length=MAX_MESSAGE_LENGTH)
    resume: bool = False


class Settlement(BaseModel):
    outcome: Literal["succeeded", "failed"]


def parse(shape: type[M], body: str | bytes) -> M:
    try:
        return shape.model_validate_json(body or "{}")
    except ValidationError as error:
        broken = error.errors()[0]["type"] == "json_invalid"
        raise Refusal("invalid_json" if broken else "invalid_request", explain(error)) from None


def parse_query(shape: type[M], query: QueryDict) -> M:
    try:
        return shape.model_validate(query.dict())
    except ValidationError as error:
        raise Refusal("invalid_request", explain(error)) from None


def parse_after(value: str) -> int:
    if not (value.isascii() and value.isdecimal() and len(value) < 10):
        raise Refusal("invalid_request", _("`after` must be the number of an event, or 0."))
    return int(value)
