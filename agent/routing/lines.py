"""Reading the JSON Lines that `handrail route` takes."""

import json
from collections.abc import Iterator
from typing import BinaryIO

MAX_LINE_BYTES = 1_000_000


def lines_of(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number. A long one is cut just past the limit."""
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES + 1), b""), 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(MAX_LINE_BYTES)
        if line.strip():
            yield number, line


def read_request(line: bytes) -> tuple[str, list[str]]:
    """A line's text and history, or a ValueError that says what is wrong with it."""
    if len(line) > MAX_LINE_BYTES:
        raise ValueError(f"it is longer than {MAX_LINE_BYTES // 10**6} MB")
    try:
        request = json.loads(line.decode("utf-8-sig"))
    except UnicodeError:
        raise ValueError("it is not UTF-8 text") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON: {error.msg} at column {error.colno}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(request, dict) or not isinstance(request.get("text"), str):
        raise ValueError(
            'it must be an object with a "text", such as {"text": "Where is my order?"}'
        )
    history = [] if request.get("history") is None else request["history"]
    if not isinstance(history, list) or not all(isinstance(text, str) for text in history):
        raise ValueError('"history" must be a list of the earlier messages, as strings')
    return request["text"], history
