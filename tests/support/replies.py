"""Scripted replies, and their streams in both APIs."""

import json
import re
import threading
import uuid
from dataclasses import dataclass, field


@dataclass
class Call:
    name: str
    arguments: str
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:12]}")
    extras: dict = field(default_factory=dict)


def call(name, /, **arguments):
    return Call(name, json.dumps(arguments))


@dataclass
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    extras: dict = field(default_factory=dict)
    finish: str | None = None
    pause: float = 0
    """Seconds between events."""
    hold: threading.Event | None = None
    """If given, the stream waits for it after the text."""

    def words(self):
        return re.findall(r"\s*\S+\s*|\s+", self.text)

    def chat_stream(self):
        yield chunk({"role": "assistant", "content": "", **self.extras})
        for word in self.words():
            yield chunk({"content": word})
        yield self.hold
        for index, made in enumerate(self.calls):
            head = {"index": index, "id": made.id, "type": "function", **made.extras}
            yield chunk({"tool_calls": [head | {"function": {"name": made.name, "arguments": ""}}]})
            middle = len(made.arguments) // 2
            for part in (made.arguments[:middle], made.arguments[middle:]):
                yield chunk({"tool_calls": [{"index": index, "function": {"arguments": part}}]})
        yield chunk({}, self.finish or ("tool_calls" if self.calls else "stop"))
        yield event({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})
        yield b"data: [DONE]\n\n"

    def responses_stream(self, reasoning):
        items = [reasoning]
        yield named("response.created", response={"status": "in_progress"})
        yield named("response.output_item.added", item={**reasoning, "encrypted_content": "part"})
        for word in self.words():
            yield named("response.output_text.delta", output_index=1, delta=word)
        yield self.hold
        if self.text:
            content = [{"type": "output_text", "text": self.text, "annotations": []}]
            phase = "commentary" if self.calls else "final_answer"
            message = {"type": "message", "role": "assistant", "content": content, "phase": phase}
            items.append(message | {"id": f"msg_{uuid.uuid4().hex}", "status": "completed"})
        for made in self.calls:
            fields = {"call_id": made.id, "name": made.name, "arguments": made.arguments}
            items.append({"type": "function_call", "id": f"fc_{made.id}", **fields})
        for index, item in enumerate(items):
            yield named("response.output_item.done", output_index=index, item=item)
        response = {"output": [], "usage": {"input_tokens": 100, "output_tokens": 10}}
        if self.finish == "length":
            response["incomplete_details"] = {"reason": "max_output_tokens"}
        ending = "incomplete" if self.finish == "length" else "completed"
        yield named(f"response.{ending}", response=response)


@dataclass
class Raw:
    """A response given byte for byte. `broken` drops the connection instead of ending it."""

    parts: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    pause: float = 0
    broken: bool = False


def failure(status, message="It failed.", **headers):
    return Raw([json.dumps({"error": {"message": message}}).encode()], status, headers)


def event(data):
    return f"data: {json.dumps(data)}\n\n".encode()


def named(kind, **fields):
    return f"event: {kind}\n".encode() + event({"type": kind, **fields})


def chunk(delta, finish=None):
    return event({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
