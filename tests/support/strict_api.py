"""The rules by which OpenAI, DeepSeek and Gemini refuse a request. Each check returns a fault."""

import json
import re

from jsonschema import Draft202012Validator

NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


def chat_faults(body, issued):
    """`issued` maps a call's id to the opaque fields that must come back with it."""
    yield from _common(body, [tool.get("function", {}) for tool in body.get("tools", [])])
    if len(body.get("tools", [])) > 128:
        yield "more than 128 tools"
    if not body.get("messages"):
        yield "no messages"
    open_ids = []
    for message in body.get("messages", []):
        role = message.get("role")
        if role == "tool":
            if message.get("tool_call_id") not in open_ids:
                yield "a tool message answers no open call"
            else:
                open_ids.remove(message["tool_call_id"])
        elif open_ids:
            yield f"calls without a result: {open_ids}"
            open_ids = []
        if role not in ("system", "user", "assistant", "tool"):
            yield f"unknown role {role}"
        if message.get("tool_calls") == []:
            yield "empty tool_calls"
        calls = message.get("tool_calls") or []
        if not calls and not (isinstance(message.get("content"), str) and message["content"]):
            yield f"a {role} message has no content"
        for call in calls:
            if not call.get("id") or call["id"] in open_ids or call.get("type") != "function":
                yield "a call needs a type and an id of its own"
            open_ids.append(call.get("id"))
            yield from _call(call["function"])
            for_message, for_call = issued.get(call.get("id"), ({}, {}))
            for holder, wanted in ((message, for_message), (call, for_call)):
                for key, value in wanted.items():
                    if holder.get(key) != value:
                        yield f"{key} was not sent back"
    if open_ids:
        yield f"calls without a result: {open_ids}"


def responses_faults(body, issued):
    yield from _common(body, body.get("tools", []))
    if body.get("store") is not False:
        yield "the request would be stored with the provider"
    if any(tool.get("strict") is not False for tool in body.get("tools", [])):
        yield "strict mode would apply to schemas that do not meet it"
    items, open_ids = body.get("input", []), []
    for index, item in enumerate(items):
        kind = item.get("type", "message")
        if kind == "function_call":
            open_ids.append(item["call_id"])
            yield from _call(item)
            reasoning = issued.get(item["call_id"])
            if reasoning and reasoning not in items[:index]:
                yield "a call came back without its reasoning item"
        elif kind == "function_call_output":
            if item["call_id"] not in open_ids or not isinstance(item["output"], str):
                yield "an output answers no open call"
            else:
                open_ids.remove(item["call_id"])
        elif kind == "reasoning":
            if not item.get("encrypted_content"):
                yield "a reasoning item is neither stored nor encrypted"
            if index + 1 == len(items) or "id" not in items[index + 1]:
                yield "a reasoning item lacks the item that followed it"
        elif kind != "message" or item.get("role") not in ("user", "assistant"):
            yield f"unknown item {item}"
        elif item.get("id") and "phase" not in item:
            yield "a message lost its phase"
    if open_ids or not items:
        yield f"no input, or calls without an output: {open_ids}"


def _common(body, tools):
    if not body.get("model") or body.get("stream") is not True:
        yield "a model and stream=true are needed"
    if body.get("tools") == []:
        yield "empty tools"
    for tool in tools:
        if not NAME.fullmatch(tool.get("name", "")):
            yield f"illegal tool name {tool.get('name')!r}"
        if tool.get("parameters", {}).get("type") != "object":
            yield f"{tool.get('name')}: parameters must be an object"
        yield from _schema(json.dumps(tool.get("parameters", {})))


def _schema(text, checked=set()):  # noqa: B006  The set is a cache.
    if text not in checked:
        Draft202012Validator.check_schema(json.loads(text))
        if '"x-' in text:
            yield "a private keyword reached the model"
        checked.add(text)


def _call(function):
    if not NAME.fullmatch(function["name"]):
        yield f"illegal name in history: {function['name']!r}"
    try:
        if not isinstance(json.loads(function["arguments"]), dict):
            yield "arguments are not an object"
    except ValueError:
        yield "arguments are not JSON"
