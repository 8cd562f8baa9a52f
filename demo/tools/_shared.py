"""Arguments and checks that more than one scene uses."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from django.utils.translation import gettext_noop as _
from pydantic import Field

from demo.ledger import Outdated
from demo.lookup import find_order
from demo.models import ADDRESS_LENGTH, Order, OrderStatus, Refund, dollars
from tools import Grounded, ToolContext, ToolError

OrderId = Annotated[str, Field(title=_("Order"), description="The order number.")]
ProductName = Annotated[
    str, Field(title=_("Product"), description="The product's name.", max_length=100)
]
Address = Annotated[
    str,
    Field(
        title=_("New address"),
        description="As the customer wrote it.",
        min_length=5,
        max_length=ADDRESS_LENGTH,
    ),
    Grounded(),
]

NEXT_STEP = {
    OrderStatus.PROCESSING: "It can still be cancelled for a full refund.",
    OrderStatus.SHIPPED: "It can be refunded once it has been delivered.",
    OrderStatus.DELIVERED: "The customer can ask for a refund instead.",
    OrderStatus.CANCELLED: "The money was already paid back.",
    OrderStatus.REFUNDED: "The money was already paid back.",
}


def order_in_state(ctx: ToolContext, order_id: str, status: OrderStatus, *, verb: str) -> Order:
    order = find_order(ctx, order_id)
    if order.status != status:
        raise ToolError(
            "CONFLICT",
            f"Order {order.number} cannot be {verb} because its status is {order.status}.",
            suggestion=NEXT_STEP[OrderStatus(order.status)],
        )
    return order


def order_lock(ctx: ToolContext, order_id: str, **_others: object) -> str:
    return f"order:{find_order(ctx, order_id).pk}"


def refund_result(refund: Refund) -> dict[str, str]:
    return {"order_id": refund.order.number, "refunded": dollars(refund.amount)}


def find_refund(ctx: ToolContext, **_arguments: object) -> dict[str, str]:
    refund = Refund.objects.filter(idempotency_key=ctx.idempotency_key).first()
    if refund is None:
        raise ToolError("NOT_FOUND", "This call paid nothing back.")
    return refund_result(refund)


@contextmanager
def reporting_lost_race() -> Iterator[None]:
    try:
        yield
    except Outdated:
        raise ToolError(
            "CONFLICT",
            "The order, the stock or the price changed just now, so nothing was done.",
            suggestion="Look it up again and tell the customer.",
        ) from None
