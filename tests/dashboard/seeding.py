"""Random calls, and figures counted from them by hand, with none of the product's code."""

import math
import random
import uuid
from datetime import timedelta

from django.utils import timezone

from accounts.models import User
from conversations.models import Conversation, Handoff, Message
from tools.models import ToolCall

TOOLS = ("get_order", "cancel_order", "list_orders", "<b>made up</b>/?&")
PRICES = {"big": {"input": 2.0, "output": 10.0}}
_ENDINGS = [
    *[("succeeded", "")] * 6,
    ("failed", "TIMEOUT"),
    ("failed", "NOT_FOUND"),
    ("blocked", "UNGROUNDED_IDENTIFIER"),
    ("blocked", "INVALID_ARGUMENTS"),
    ("rejected", "REJECTED"),
    ("expired", "EXPIRED"),
    ("awaiting_staff", ""),
    ("unknown", "TIMEOUT"),
]


def new_conversation():
    return Conversation.objects.create(owner=User.objects.create(username=uuid.uuid4().hex))


def new_call(conversation, position, **fields):
    plain = {"tool_name": "get_order", "state": "succeeded", "gate": {"passed": []}}
    plain |= {"position": 0, "round": 1, "catalog_version": 1, "tool_version": 1}
    return ToolCall(conversation=conversation, message_position=position, **plain | fields)


def add_calls(count, **fields):
    conversation = new_conversation()
    return ToolCall.objects.bulk_create(new_call(conversation, n, **fields) for n in range(count))


def seed(count, seed=1):
    """Over 400 days, most of them recent and some in the last minute."""
    luck, now = random.Random(seed), timezone.now()
    conversations = [new_conversation() for _ in range(5)]
    calls, messages, handoffs = [], [], []
    for position in range(count):
        conversation = luck.choice(conversations)
        at = now - timedelta(days=400) * luck.random() ** 5
        read, written = luck.randrange(100, 900), luck.randrange(1, 90)
        trace = {"prompt_tokens": read, "completion_tokens": written}
        trace["model"] = luck.choice(["big", "big", "unpriced"])
        common = {"conversation": conversation, "created_at": at, "turn_id": uuid.uuid4()}
        messages.append(Message(position=position, role="assistant", trace=trace, **common))
        if luck.random() < 0.9:
            fields = _random_call(luck, conversation.owner_id) | common
            calls.append(new_call(position=position, token_cost=read + written, **fields))
        if luck.random() < 0.05:
            tool = luck.choice(["", *TOOLS])
            handoffs.append(Handoff(reason="retry_limit", tool_name=tool, **common))
    for model, rows in ((ToolCall, calls), (Message, messages), (Handoff, handoffs)):
        model.objects.bulk_create(rows)
    return conversations


def _random_call(luck, owner_id):
    state, code = luck.choice(_ENDINGS)
    fields = {"tool_name": luck.choice(TOOLS), "state": state, "error_code": code}
    if state in ("succeeded", "failed", "unknown"):
        fields["execution_ms"] = round(luck.lognormvariate(4, 2) + 0.01, 2)
        fields["attempts"] = luck.choice([1, 1, 1, 2, 3])
        fields["result_truncated"] = state == "succeeded" and luck.random() < 0.2
    if state in ("rejected", "awaiting_staff", "unknown"):
        fields |= {"card": {}, "decided_by_id": owner_id}
    return fields


def count_by_hand(since, until, tool=None):
    def chosen(model):
        rows = [row for row in model.objects.all() if since <= row.created_at < until]
        return [row for row in rows if tool is None or getattr(row, "tool_name", None) == tool]

    def share(part, whole):
        return len(part) / len(whole) if whole else None

    calls = chosen(ToolCall)
    if tool is None:
        traces = [message.trace for message in chosen(Message)]
    else:
        replies = {(m.conversation_id, m.position): m.trace for m in Message.objects.all()}
        traces = [replies[call.conversation_id, call.message_position] for call in calls]
    priced = [trace for trace in traces if trace["model"] == "big"]
    cost = sum(t["prompt_tokens"] * 2 + t["completion_tokens"] * 10 for t in priced) / 1e6
    times = sorted(call.execution_ms for call in calls if call.execution_ms is not None)
    ended = [c for c in calls if c.state in ("succeeded", "failed", "blocked", "unknown")]
    answered = [call for call in calls if call.decided_by_id]
    return {
        "calls": len(calls),
        "success": share([call for call in ended if call.state == "succeeded"], ended),
        "p50": times[math.ceil(len(times) / 2) - 1] if times else None,
        "p95": times[math.ceil(len(times) * 95 / 100) - 1] if times else None,
        "tokens": sum(trace["prompt_tokens"] + trace["completion_tokens"] for trace in traces),
        "cost": None if traces and not priced else cost,
        "invented": sum(call.error_code == "UNGROUNDED_IDENTIFIER" for call in calls),
        "invalid": sum(call.error_code == "INVALID_ARGUMENTS" for call in calls),
        "retried": sum(call.attempts > 1 for call in calls),
        "truncated": sum(call.result_truncated for call in calls),
        "acceptance": share([call for call in answered if call.state != "rejected"], answered),
        "handoffs": len(chosen(Handoff)),
    }
