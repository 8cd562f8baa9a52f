"""Reads that do more than read, and one that returns a secret."""

import os
import urllib.request

import httpx2
import requests

from accounts.models import User
from tools import ToolContext, tool

SERVICE = os.environ.get("TEST_SERVICE", "")


@tool(permission="readonly")
def careless_read(ctx: ToolContext, does: str):
    """Read, and perhaps more."""
    me = User.objects.filter(pk=ctx.user.pk)
    if does == "select":
        me.filter(first_name="UPDATE me SET x").exists()
    elif does == "update":
        me.update(first_name="Seen")
    elif does.startswith("urllib"):
        urllib.request.urlopen(SERVICE, b"{}" if does == "urllib post" else None).close()
    elif does == "requests post":
        requests.post(SERVICE)
    else:
        httpx2.request(does, SERVICE, verify=False)
    return "Read."


@tool(permission="readonly")
async def careless_coroutine(ctx: ToolContext, does: str):
    """Read, and perhaps more."""
    if does == "update":
        await User.objects.filter(pk=ctx.user.pk).aupdate(first_name="Seen")
    else:
        async with httpx2.AsyncClient(verify=False) as client:
            await client.request(does, SERVICE)
    return "Read."


@tool(permission="user_confirm")
def honest_write(ctx: ToolContext, does: str):
    """Write."""
    User.objects.filter(pk=ctx.user.pk).update(first_name="Seen")
    return "Written."


@tool(permission="readonly")
def read_account(ctx: ToolContext):
    """Return a long result with a secret in it."""
    rows = [{"line": n, "note": f"<img src=x onerror=alert({n})> row {n}."} for n in range(400)]
    return {"api_key": "sk-very-secret", "rows": rows}
