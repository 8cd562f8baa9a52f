"""Finding, cancelling and redirecting orders."""

from django.utils.translation import gettext_noop as _

from demo import carrier, ledger
from demo.lookup import find_order
from demo.models import Order, OrderStatus, dollars
from demo.samples import orders_of
from demo.tools._examples import EXAMPLES
from demo.tools._shared import (
    Address,
    OrderId,
    find_refund,
    order_in_state,
    order_lock,
    refund_result,
    reporting_lost_race,
)
from tools import ToolContext, ToolError, scene, tool

LISTED_ORDERS = 8

scene(
    "orders",
    title=_("Orders"),
    description=_("Track, cancel or redirect an order."),
    instructions="You help with the customer's orders.",
    examples=[
        _("Where is my order {shipped}?"),
        _("Cancel order {processing}"),
        _("Show me all my orders"),
    ],
)


@tool(
    permission="readonly",
    scene="orders",
    label=_("Asking the carrier"),
    alternatives=["get_order"],
    examples=EXAMPLES["track_shipment"],
)
def track_shipment(ctx: ToolContext, order_id: OrderId) -> dict[str, str]:
    """Track one order: where it is now and when it arrives.

    Use it when the customer asks where a parcel is, whether it has left, or when it will come. It
    returns the order's status and, once the order has shipped, the carrier, the tracking number and
    the delivery date. Do not use it for what an order holds or cost: use get_order for that.
    """
    order = find_order(ctx, order_id)
    result = {"order_id": order.number, "status": order.status}
    if shipment := getattr(order, "shipment", None):
        if carrier.is_down():
            raise ToolError("UNAVAILABLE", "The carrier's tracking service is not answering.")
        arrival = "expected_on" if order.status == OrderStatus.SHIPPED else "delivered_on"
        result["carrier"] = shipment.carrier
        result["tracking_number"] = shipment.tracking_number
        result[arrival] = shipment.arrives_on.isoformat()
    return result


@tool(
    permission="readonly",
    scene="orders",
    label=_("Looking up your order"),
    alternatives=["list_orders"],
    examples=EXAMPLES["get_order"],
)
def get_order(ctx: ToolContext, order_id: OrderId) -> dict[str, str]:
    """Show the items, total and status of one order.

    Use it when the customer asks what they bought in an order, what it cost, or how it stands. It
    also returns the delivery address of an order that has not shipped, and any sum already
    refunded. Do not use it to follow a parcel, or without an order number: use track_shipment or
    list_orders.
    """
    order = find_order(ctx, order_id)
    result = {
        "order_id": order.number,
        "status": order.status,
        "items": order.contents,
        "total": dollars(order.total),
    }
    if order.status == OrderStatus.PROCESSING:
        result["will_ship_to"] = order.address
    if order.refunded:
        result["refunded"] = dollars(order.refunded)
    return result


def _cancellable(ctx: ToolContext, order_id: str) -> Order:
    return order_in_state(ctx, order_id, OrderStatus.PROCESSING, verb="cancelled")


def describe_cancellation(ctx: ToolContext, order_id: str) -> dict[str, str]:
    order = _cancellable(ctx, order_id)
    return {_("Items"): order.contents, _("Refund"): dollars(order.refundable)}


def find_cancellation(ctx: ToolContext, order_id: str) -> dict[str, str]:
    return find_refund(ctx) | {"status": "cancelled"}


@tool(
    permission="user_confirm",
    scene="orders",
    label=_("Cancelling your order"),
    title=_("Cancel order {order_id}"),
    effect=_("The order will not be sent, and you will get your money back."),
    details=describe_cancellation,
    receipt=_("Order {order_id} is cancelled and {refunded} is on its way back to you."),
    lock=order_lock,
    reconcile=find_cancellation,
    examples=EXAMPLES["cancel_order"],
)
def cancel_order(ctx: ToolContext, order_id: OrderId) -> dict[str, str]:
    """Cancel an order and pay it back. Not once it has shipped. Returns the amount refunded.

    Use it when the customer no longer wants an order that is still being prepared. This changes the
    order for good: nothing is sent, the stock is released and the whole price is paid back. Do not
    use it for a delivered order, which needs request_refund, or to answer a question about
    cancelling.
    """
    order = _cancellable(ctx, order_id)
    with reporting_lost_race():
        refund = ledger.cancel(order=order, key=ctx.idempotency_key)
    return refund_result(refund) | {"status": "cancelled"}


def _redirectable(ctx: ToolContext, order_id: str) -> Order:
    return order_in_state(ctx, order_id, OrderStatus.PROCESSING, verb="redirected")


def describe_redirection(ctx: ToolContext, order_id: str, address: str) -> dict[str, str]:
    order = _redirectable(ctx, order_id)
    return {_("Items"): order.contents, _("Current address"): order.address}


@tool(
    permission="user_confirm",
    scene="orders",
    label=_("Changing the delivery address"),
    title=_("Change the address of order {order_id}"),
    effect=_("This order will go to the new address. Your saved address stays the same."),
    details=describe_redirection,
    editable=["address"],
    receipt=_("Order {order_id} will go to {address}."),
    lock=order_lock,
    idempotent=True,
    examples=EXAMPLES["change_order_address"],
)
def change_order_address(ctx: ToolContext, order_id: OrderId, address: Address) -> dict[str, str]:
    """Send an order to a new address. Not once it has shipped. Returns the new address.

    Use it when the customer wants one order, which is still being prepared, delivered somewhere
    else. This changes the delivery address of that order and of no other. Do not use it when the
    customer has moved and wants the address on their account changed: use update_address for that.
    """
    order = _redirectable(ctx, order_id)
    with reporting_lost_race():
        ledger.redirect(order=order, address=address)
    return {"order_id": order.number, "will_ship_to": address}


# Last, as the catch-all: a model is offered tools in this order.
@tool(
    permission="readonly",
    scene=("orders", "returns"),
    label=_("Looking up your orders"),
    examples=EXAMPLES["list_orders"],
)
def list_orders(ctx: ToolContext) -> dict[str, object]:
    """List all of the customer's orders, with their numbers.

    Use it when the customer asks what they have ordered, or means an order without giving its
    number. It returns the latest orders, newest first, each with its number, items and status, and
    says how many older ones there are. Do not use it when you already have the number: use
    get_order.
    """
    orders = orders_of(ctx.user)
    result: dict[str, object] = {
        "orders": [
            {"order_id": order.number, "items": order.contents, "status": order.status}
            for order in orders[:LISTED_ORDERS]
        ]
    }
    if (older := orders.count() - LISTED_ORDERS) > 0:
        result["older_orders_not_shown"] = older
    return result
