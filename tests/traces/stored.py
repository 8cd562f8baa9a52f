"""Calls put straight into the test process's database."""

import itertools
import json
import uuid

from accounts.models import User
from conversations.models import Conversation
from tools.models import ToolCall

METRICS_TOKEN = "sixteen-characters-or-more"

_positions = itertools.count()


def user(name):
    return User.objects.get_or_create(username=name)[0]


def store_call(tool_name="get_order", *, customer="ada", code="", **fields):
    conversation = Conversation.objects.get_or_create(owner=user(customer))[0]
    arguments = fields.pop("arguments", {})
    usual = {
        "turn_id": uuid.uuid4(),
        "round": 1,
        "catalog_version": 1,
        "tool_version": 1,
        "gate": {"passed": []},
        "state": "failed" if code else "succeeded",
        "error": {"code": code, "message": "No."} if code else None,
        "arguments_text": json.dumps(arguments),
    }
    return ToolCall.objects.create(
        conversation=conversation,
        message_position=next(_positions),
        position=0,
        tool_name=tool_name,
        arguments=arguments,
        error_code=code,
        **usual | fields,
    )
