"""Tools for the tests. Each run is written to a ledger, which is the judge of what happened."""

import asyncio
import json
import os
import time
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from tools import ToolContext, ToolError, scene, tool

scene("orders", title="Orders", description="Look up or cancel an order.", examples=["Hello"])
scene("long", description="Work of many steps.", instructions="Take your time.", max_rounds=12)
scene("back_office", description="For staff.", audience="staff")

OrderId = Annotated[str, Field(title="Order number", pattern=r"^ORD-\d+$")]


def record(ctx, tool_name, **arguments):
    entry = {"tool": tool_name, "user": ctx.user.username, "key": ctx.idempotency_key}
    entry |= {"pid": os.getpid(), "at": time.time(), **arguments}
    with open(os.environ["TEST_LEDGER"], "a") as ledger:
        ledger.write(json.dumps(entry, default=str) + "\n")


@tool(permission="readonly", scene=("orders", "long"), label="Looking up your order")
def get_order(ctx: ToolContext, order_id: OrderId):
    """Look up one order."""
    record(ctx, "get_order", order_id=order_id)
    if order_id == "ORD-4040":
        raise ToolError("NOT_FOUND", "No such order.", suggestion="List the orders.")
    return {"order_id": order_id, "status": "processing", "warehouse_note": "raw-result"}


@tool(permission="readonly", scene="orders")
def list_orders(ctx: ToolContext):
    """List the customer's orders."""
    record(ctx, "list_orders")
    return [{"order_id": "ORD-7001"}, {"order_id": "ORD-7002"}]


def describe_order(ctx, order_id, **others):
    if order_id == "ORD-4040":
        raise ToolError("NOT_FOUND", "No such order.")
    return {"Items": "2 x Mug", "Amount": "$24.00"}


@tool(
    permission="user_confirm",
    scene="orders",
    title="Cancel order {order_id}",
    effect="The order will be cancelled and refunded.",
    receipt="Refunded {refund} for {order_id}.",
    details=describe_order,
)
def cancel_order(
    ctx: ToolContext, order_id: OrderId, reason: Literal["mistake", "too late"] = "mistake"
):
    """Cancel an order."""
    record(ctx, "cancel_order", order_id=order_id, reason=reason)
    return {"refund": "$24.00"}


@tool(permission="admin", scene="orders")
def refund_order(
    ctx: ToolContext, order_id: OrderId, amount: Annotated[Decimal, Field(gt=0, decimal_places=2)]
):
    """Refund money for an order. Use it for delivered orders."""
    record(ctx, "refund_order", order_id=order_id, amount=amount)


@tool(permission="readonly", scene="back_office")
def read_takings(ctx: ToolContext):
    """Read the day's takings."""
    record(ctx, "read_takings")
    return 1000


@tool(permission="readonly")
def slow_read(ctx: ToolContext, seconds: float):
    """Read slowly."""
    record(ctx, "slow_read")
    time.sleep(seconds)
    return "read"


@tool(permission="user_confirm")
def slow_write(ctx: ToolContext, seconds: float):
    """Write, and answer slowly."""
    record(ctx, "slow_write")
    time.sleep(seconds)
    return "written"


@tool(permission="readonly", timeout=0.5)
async def hung_read(ctx: ToolContext):
    """Never answer."""
    try:
        await asyncio.sleep(600)
    except asyncio.CancelledError:
        record(ctx, "hung_read", cancelled=True)
        raise


@tool(permission="user_confirm", timeout=0.5)
def late_write(ctx: ToolContext, seconds: float):
    """Write, and answer after the deadline."""
    record(ctx, "late_write")
    time.sleep(seconds)
    return "written"


@tool(permission="readonly")
async def count_users(ctx: ToolContext):
    """Use the ORM from a coroutine."""
    return {"count": await type(ctx.user).objects.filter(pk=ctx.user.pk).acount()}


@tool(permission="readonly")
def broken_read(ctx: ToolContext):
    """Raise an exception."""
    raise RuntimeError("password=hunter2")


@tool(permission="readonly")
def long_read(ctx: ToolContext, length: int):
    """Return much text."""
    return {"text": "lorem " * (length // 6)}
