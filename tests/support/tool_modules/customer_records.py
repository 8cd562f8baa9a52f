"""A system of the deployment's own that holds customers' data."""

import os
from pathlib import Path

from ledger_shop import record

from tools import ToolContext, on_erase, on_export, tool


@tool(permission="readonly")
def read_file_on(ctx: ToolContext, word: str):
    """Return more about a word than the model is shown."""
    return {"internal": [f"raw-result {word} {number}" for number in range(2000)]}


@tool(permission="readonly")
def trip_over(ctx: ToolContext, word: str):
    """Raise an exception that holds the word."""
    raise ValueError(word)


@on_export
async def loyalty(user):
    return {"points": len(user.username)}


@on_erase
def close_file(user):
    if Path(f"{os.environ['TEST_LEDGER']}.down").exists():
        raise ConnectionError
    record(ToolContext(user=user, conversation_id="", idempotency_key=""), "close_file")
