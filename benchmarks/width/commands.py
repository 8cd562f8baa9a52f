"""Each command from start to exit, its imports included."""

import json
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from benchmarks.width.bench import request
from benchmarks.width.filling import Filled


def timed(filled: Filled) -> Iterator[tuple[str, float]]:
    site, customer = filled.site, filled.chat.person.username
    for name, lines in _inputs(filled.scale).items():
        (site.folder / name).write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    commands = [
        "--help",
        "token ada",
        "user export NAME",
        "user erase NAME",
        "eval cases.jsonl",
        "replay recorded.jsonl",
        "catalog import tools.json",
        "catalog export",
        "catalog lint",
        "catalog disable get_order",
        "connection",
        "route",
        *(["worker --check"] if site.production else []),
    ]
    for command in commands:
        began = time.perf_counter()
        with (site.folder / "messages.jsonl").open() as messages:
            done = subprocess.run(
                [site.program, *command.replace("NAME", customer).split()],
                env=site.env,
                cwd=site.folder,
                stdin=messages,
                capture_output=True,
                text=True,
                check=False,
            )
        if done.returncode and "--yes" not in done.stdout + done.stderr:
            raise RuntimeError(f"handrail {command} failed:\n{done.stdout}{done.stderr}")
        yield command, time.perf_counter() - began


def _inputs(scale: int) -> dict[str, list[Any]]:
    asked = [request() for _ in range(100 * scale)]
    schema = {"type": "object", "properties": {"id": {"type": "string"}}}
    tools = [
        {"name": f"get_part_{n}", "description": f"Look up part {n}.", "parameters": schema}
        for n in range(50 * scale)
    ]
    return {
        "messages.jsonl": [{"text": text} for text in asked],
        "recorded.jsonl": [{"id": text, "messages": _recorded(text)} for text in asked],
        "cases.jsonl": [
            {"name": text, "kind": "unit", "text": text, "expect": {"tool": "get_order"}}
            for text in asked[::10]
        ],
        "tools.json": [[{"type": "function", "function": tool} for tool in tools]],
    }


def _recorded(text: str) -> list[dict[str, Any]]:
    function = {"name": "get_order", "arguments": json.dumps({"order_id": text.split()[-2][:-1]})}
    return [
        {"role": "user", "content": text},
        {
            "role": "assistant",
            "tool_calls": [{"id": "1", "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": "1", "content": "{}"},
    ]
