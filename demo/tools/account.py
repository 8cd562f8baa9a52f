"""The customer's own details."""

from typing import Annotated

from django.utils.translation import gettext_noop as _
from pydantic import Field

from demo.models import Customer, Refund, dollars
from demo.samples import customer_for
from demo.tools._examples import EXAMPLES
from demo.tools._shared import Address
from tools import Grounded, ToolContext, ToolError, scene, tool

LISTED_REFUNDS = 8
PHONE_DIGITS = range(7, 16)

scene(
    "account",
    title=_("Account"),
    description=_("Your address, phone number, newsletter and past refunds."),
    instructions="You help with the customer's account details.",
    examples=[
        _("Show my account details"),
        _("Change my address to 22 Example Road, Sampleville"),
        _("Subscribe me to the newsletter"),
    ],
)


def _update(ctx: ToolContext, **changes: str | bool) -> None:
    Customer.objects.filter(pk=customer_for(ctx.user).pk).update(**changes)


def account_lock(ctx: ToolContext, **_arguments: object) -> str:
    return f"customer:{ctx.user.pk}"


def _subscription(subscribed: bool) -> str:
    return "subscribed" if subscribed else "not subscribed"


@tool(
    permission="readonly",
    scene="account",
    label=_("Looking up your account"),
    examples=EXAMPLES["get_account"],
)
def get_account(ctx: ToolContext) -> dict[str, str]:
    """Show the customer's saved address, phone number and newsletter status. Changes nothing.

    Use it when the customer asks which details the shop holds for them. It returns the address that
    new orders go to, the phone number that the carrier uses, and whether they get the newsletter.
    Do not use it to change any of these, or to find orders: use list_orders for orders.
    """
    customer = customer_for(ctx.user)
    return {
        "address": customer.address,
        "phone": customer.phone,
        "newsletter": _subscription(customer.newsletter),
    }


# Not in the returns scene: beside request_refund, the local model picks this one for a new refund
# and then reports that refund as paid.
@tool(
    permission="readonly",
    scene="account",
    label=_("Looking up your refunds"),
    examples=EXAMPLES["list_refunds"],
)
def list_refunds(ctx: ToolContext) -> dict[str, object]:
    """List the customer's earlier refunds, with amount and date. Changes nothing.

    Use it when the customer asks whether, when or how much they were paid back. It returns the
    latest refunds, each with its order number, amount, status and date. Do not use it when the
    customer is asking for a new refund: use request_refund, since a refund in this list is one that
    was already paid.
    """
    refunds = Refund.objects.filter(order__customer=customer_for(ctx.user)).select_related("order")
    return {
        "refunds": [
            {
                "order_id": refund.order.number,
                "amount": dollars(refund.amount),
                "status": "paid",
                "date": refund.created_at.date().isoformat(),
            }
            for refund in refunds[:LISTED_REFUNDS]
        ]
    }


def describe_move(ctx: ToolContext, address: str) -> dict[str, str]:
    return {_("Current address"): customer_for(ctx.user).address}


@tool(
    permission="user_confirm",
    scene="account",
    label=_("Changing your address"),
    title=_("Change your address"),
    effect=_("New orders will go to this address. Orders already placed do not change."),
    details=describe_move,
    receipt=_("Your address is now {address}."),
    lock=account_lock,
    idempotent=True,
    examples=EXAMPLES["update_address"],
)
def update_address(ctx: ToolContext, address: Address) -> dict[str, str]:
    """Save a new address for future orders, and return it. Not for an order already placed.

    Use it when the customer has moved, or wants their default address corrected. This changes the
    address on their account, which every new order goes to. Do not use it to send an existing order
    somewhere else, since orders keep the address that they were placed with: use
    change_order_address for that.
    """
    _update(ctx, address=address)
    return {"status": "saved", "address": address}


def _check_phone(phone: str) -> None:
    if sum(character.isdigit() for character in phone) not in PHONE_DIGITS:
        raise ToolError(
            "INVALID_ARGUMENTS",
            "A phone number has 7 to 15 digits.",
            suggestion="Ask the customer for the whole number.",
        )


def describe_new_phone(ctx: ToolContext, phone: str) -> dict[str, str]:
    _check_phone(phone)
    return {_("Current number"): customer_for(ctx.user).phone}


@tool(
    permission="user_confirm",
    scene="account",
    label=_("Changing your phone number"),
    title=_("Change your phone number"),
    effect=_("The carrier will use this number for deliveries."),
    details=describe_new_phone,
    receipt=_("Your phone number is now {phone}."),
    lock=account_lock,
    idempotent=True,
    examples=EXAMPLES["update_phone"],
)
def update_phone(
    ctx: ToolContext,
    phone: Annotated[
        str,
        Field(title=_("New number"), description="As the customer wrote it.", max_length=30),
        Grounded(),
    ],
) -> dict[str, str]:
    """Save a new phone number, and return it. Not for looking it up.

    Use it when the customer gives a new phone number, and pass the number exactly as they wrote it.
    This changes the number on their account, which the carrier calls about deliveries. Do not use
    it to tell the customer which number is saved: use get_account for that.
    """
    _check_phone(phone)
    _update(ctx, phone=phone)
    return {"status": "saved", "phone": phone}


@tool(
    permission="user_confirm",
    scene="account",
    label=_("Updating your newsletter choice"),
    title=_("Change your newsletter choice"),
    effect=_("We will send the monthly newsletter only if you are subscribed."),
    receipt=_("Your newsletter choice is saved."),
    lock=account_lock,
    idempotent=True,
    examples=EXAMPLES["set_newsletter"],
)
def set_newsletter(
    ctx: ToolContext,
    subscribed: Annotated[bool, Field(title=_("Subscribed"), description="False to unsubscribe.")],
) -> dict[str, str]:
    """Subscribe to or unsubscribe from the newsletter. Not for checking. Returns the new status.

    Use it when the customer wants to start or stop getting the shop's monthly e-mail. This changes
    the choice on their account, and does not affect e-mails about their orders. Do not use it to
    tell the customer whether they are subscribed now: use get_account, which changes nothing.
    """
    _update(ctx, newsletter=subscribed)
    return {"status": "saved", "newsletter": _subscription(subscribed)}
