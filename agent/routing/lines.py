"""The lines that `handrail route` takes."""

from tools.json_lines import BadLine, Line

MAX_LINE_MB = 1


def read_request(line: Line) -> tuple[str, list[str]]:
    """Its text and history."""
    request = line.value()
    if not isinstance(request, dict) or not isinstance(request.get("text"), str):
        why = 'it must be an object with a "text", such as {"text": "Where is my order?"}'
        raise BadLine(line.number, why)
    history = [] if request.get("history") is None else request["history"]
    if not isinstance(history, list) or not all(isinstance(text, str) for text in history):
        raise BadLine(line.number, '"history" must be a list of the earlier messages, as strings')
    return request["text"], history
