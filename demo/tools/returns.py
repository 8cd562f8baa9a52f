"""Refunds, and the compensation that staff must approve."""

from decimal import Decimal
from typing import Annotated

from django.utils.translation import gettext
from django.utils.translation import gettext_noop as _
from pydantic import Field

from demo import ledger
from demo.models import REASON_LENGTH, Order, OrderStatus, dollars
from demo.tools._examples import EXAMPLES
from demo.tools._shared import (
    OrderId,
    find_refund,
    order_in_state,
    order_lock,
    refund_result,
    reporting_lost_race,
)
from tools import NeedsApproval, ToolContext, ToolError, scene, tool

APPROVAL_ABOVE = Decimal(200)

Reason = Annotated[
    str, Field(title=_("Reason"), description="In the customer's words.", max_length=REASON_LENGTH)
]

scene(
    "returns",
    title=_("Returns"),
    description=_("Return an order and get your money back."),
    instructions="You help with refunds.",
    examples=[
        _("Refund order {delivered}, it arrived broken"),
        _("What is your return policy?"),
    ],
)


@tool(
    permission="readonly",
    scene="returns",
    label=_("Reading the return policy"),
    examples=EXAMPLES["get_return_policy"],
)
def get_return_policy(ctx: ToolContext) -> dict[str, str]:
    """Get the shop's rules for returns and refunds. Not about any one order.

    Use it when the customer asks whether, how or how long they may send something back, what a
    return costs, or when the money arrives. It returns the policy as a few sentences of text. Do
    not use it when the customer asks for the refund itself: use request_refund for that.
    """
    return {
        "policy": "A delivered order can be refunded in full at any time. Returns are free. "
        f"Staff must approve a refund above {dollars(APPROVAL_ABOVE)}. "
        "The money arrives within 5 working days."
    }


def _refundable(ctx: ToolContext, order_id: str) -> Order:
    return order_in_state(ctx, order_id, OrderStatus.DELIVERED, verb="refunded")


def _pay(ctx: ToolContext, order: Order, amount: Decimal, reason: str) -> dict[str, str]:
    with reporting_lost_race():
        refund = ledger.refund(order=order, amount=amount, reason=reason, key=ctx.idempotency_key)
    return refund_result(refund)


def large_refund_needs_staff(ctx: ToolContext, order_id: str, reason: str = "") -> None:
    if _refundable(ctx, order_id).refundable > APPROVAL_ABOVE:
        note = gettext("This refund is above %(limit)s.")
        raise NeedsApproval(note % {"limit": dollars(APPROVAL_ABOVE)})


def describe_refund(ctx: ToolContext, order_id: str, reason: str = "") -> dict[str, str]:
    order = _refundable(ctx, order_id)
    return {_("Items"): order.contents, _("Refund"): dollars(order.refundable)}


@tool(
    permission="user_confirm",
    scene="returns",
    label=_("Refunding your order"),
    title=_("Refund order {order_id}"),
    effect=_("You will get your money back within 5 working days."),
    details=describe_refund,
    validators=[large_refund_needs_staff],
    receipt=_("{refunded} for order {order_id} is on its way back to you."),
    lock=order_lock,
    reconcile=find_refund,
    examples=EXAMPLES["request_refund"],
)
def request_refund(ctx: ToolContext, order_id: OrderId, reason: Reason = "") -> dict[str, str]:
    """Return an order and get all the money back. Not before delivery. Returns the amount.

    Use it when the customer wants to send back a delivered order, whatever the reason. This changes
    the order to refunded and pays back all that is left on it; a large refund waits for staff. Do
    not use it for an order that has not shipped, or for part of the price: use cancel_order or
    claim_compensation.
    """
    order = _refundable(ctx, order_id)
    return _pay(ctx, order, order.refundable, reason)


def _compensable(ctx: ToolContext, order_id: str, amount: int) -> Order:
    order = _refundable(ctx, order_id)
    if amount > order.refundable:
        raise ToolError(
            "INVALID_ARGUMENTS",
            f"At most {dollars(order.refundable)} can be paid back on order {order.number}.",
            suggestion="Ask the customer for a smaller amount.",
        )
    return order


def describe_compensation(
    ctx: ToolContext, order_id: str, amount: int, reason: str = ""
) -> dict[str, str]:
    order = _compensable(ctx, order_id, amount)
    return {_("Items"): order.contents, _("You paid"): dollars(order.total)}


@tool(
    permission="admin",
    scene="returns",
    label=_("Asking for compensation"),
    title=_("Compensation for order {order_id}"),
    effect=_("If our staff approve, you get this amount back and keep the items."),
    details=describe_compensation,
    receipt=_("{refunded} for order {order_id} is on its way back to you."),
    lock=order_lock,
    reconcile=find_refund,
    examples=EXAMPLES["claim_compensation"],
)
def claim_compensation(
    ctx: ToolContext,
    order_id: OrderId,
    amount: Annotated[int, Field(title=_("Amount in dollars"), description="Whole dollars.", ge=1)],
    reason: Reason = "",
) -> dict[str, str]:
    """Claim a stated sum as compensation, paid once staff approve. Not for a return.

    Use it when the customer keeps a delivered order but asks for a named part of the price back, as
    for a scratch or a late delivery. Once a member of staff approves, this pays that sum and
    changes the order's refunded total. Do not use it for the whole price: use request_refund.
    """
    return _pay(ctx, _compensable(ctx, order_id, amount), Decimal(amount), reason)
