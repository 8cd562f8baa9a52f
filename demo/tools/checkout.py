"""Buying, as a workflow: a stock check, then a quote, then the order."""

from datetime import timedelta
from typing import Annotated

from django.utils import timezone
from django.utils.translation import gettext_noop as _
from pydantic import Field

from demo import ledger
from demo.lookup import find_product
from demo.models import Order, Product, Quote, dollars
from demo.samples import customer_for
from demo.tools._examples import EXAMPLES
from demo.tools._shared import ProductName, reporting_lost_race
from tools import Fact, Step, ToolContext, ToolError, tool, workflow

QUOTE_LIFETIME = timedelta(minutes=10)

Quantity = Annotated[int, Field(title=_("Quantity"), ge=1, le=99)]


def _available(product: str, quantity: int) -> Product:
    found = find_product(product)
    if (left := found.stock.quantity) < quantity:
        raise ToolError(
            "CONFLICT",
            f"Only {left} of the {found} are left." if left else f"The {found} is sold out.",
            suggestion="Offer a smaller quantity." if left else "Offer another product.",
            alternatives=[] if left else ["search_products"],
        )
    return found


def _too_soon(message: str, *route: str) -> ToolError:
    """Worded as the gate words a call at the wrong stage, so that a model meets one form."""
    suggestion = f"First call {', then '.join(route)}."
    return ToolError("PRECONDITION_FAILED", message, suggestion=suggestion, alternatives=route[:1])


def _held_quote(ctx: ToolContext, product: str, quantity: int) -> Quote:
    found = _available(product, quantity)
    quotes = Quote.objects.filter(conversation=ctx.conversation_id)
    quote = quotes.filter(product=found, quantity=quantity).first()
    if quote is None:
        problem = f"There is no quote for {quantity} x {found}."
    elif quote.expires_at <= timezone.now():
        problem = "The quote has expired."
    elif quote.unit_price != found.price:
        problem = "The price has changed since the quote."
    else:
        return quote
    raise _too_soon(problem, "check_stock", "get_quote")


@tool(
    permission="readonly",
    scene="products",
    label=_("Getting a quote"),
    examples=EXAMPLES["get_quote"],
)
def get_quote(ctx: ToolContext, product: ProductName, quantity: Quantity = 1) -> dict[str, str]:
    """Quote the total for a quantity of a product, after check_stock.

    Use it when the customer asks what several of a product would come to, and as the second step of
    every purchase, before place_order. It returns the items and the total in dollars, which holds
    for a few minutes. Do not use it for the price of a single product: use get_product.
    """
    found = _available(product, quantity)
    quote, _created = Quote.objects.update_or_create(
        conversation=ctx.conversation_id,
        defaults={
            "product": found,
            "quantity": quantity,
            "unit_price": found.price,
            "expires_at": timezone.now() + QUOTE_LIFETIME,
        },
    )
    # Without the expiry, which the local model passes on as the delivery time.
    return {"items": str(quote), "total": dollars(quote.total)}


def describe_purchase(ctx: ToolContext, product: str, quantity: int = 1) -> dict[str, str]:
    quote = _held_quote(ctx, product, quantity)
    return {
        _("Items"): str(quote),
        _("Total"): dollars(quote.total),
        _("Delivery address"): customer_for(ctx.user).address,
    }


def product_lock(ctx: ToolContext, product: str, quantity: int = 1) -> str:
    return f"product:{find_product(product).pk}"


def _placed(order: Order) -> dict[str, str]:
    return {
        "order_id": order.number,
        "status": "placed",
        "items": order.contents,
        "total": dollars(order.total),
    }


def find_purchase(ctx: ToolContext, product: str, quantity: int = 1) -> dict[str, str]:
    order = Order.objects.filter(idempotency_key=ctx.idempotency_key).first()
    if order is None:
        raise ToolError("NOT_FOUND", "This call placed no order.")
    return _placed(order)


@tool(
    permission="user_confirm",
    scene="products",
    label=_("Placing your order"),
    title=_("Place an order"),
    effect=_("The order will be placed. This is a sample shop, so nothing is charged."),
    details=describe_purchase,
    receipt=_("Order {order_id} is placed: {items} for {total}."),
    lock=product_lock,
    reconcile=find_purchase,
    examples=EXAMPLES["place_order"],
)
def place_order(ctx: ToolContext, product: ProductName, quantity: Quantity = 1) -> dict[str, str]:
    """Buy a product and charge the customer. Not for questions. Returns the new order number.

    Use it when the customer says that they want to buy, after check_stock and get_quote for the
    same product and quantity. This creates an order to their saved address, at the quoted price,
    and takes the items out of stock. Do not use it while the customer is only asking about a
    product.
    """
    quote, customer = _held_quote(ctx, product, quantity), customer_for(ctx.user)
    with reporting_lost_race():
        return _placed(ledger.sell(customer=customer, quote=quote, key=ctx.idempotency_key))


def stock_was_checked(
    ctx: ToolContext, facts: dict[str, Fact], product: str, quantity: int = 1
) -> None:
    found = find_product(product)
    if find_product(facts["check_stock"].arguments["product"]) != found:
        raise _too_soon(f"The stock of the {found} has not been checked.", "check_stock")


def quote_holds(ctx: ToolContext, facts: dict[str, Fact], product: str, quantity: int = 1) -> None:
    _held_quote(ctx, product, quantity)


workflow(
    "checkout",
    start="browsing",
    steps=[
        Step("check_stock", to="checked"),
        # Not at "quoted" too: a quote made in the same reply as a card could replace its price.
        Step("get_quote", stages=["checked"], guard=stock_was_checked, to="quoted"),
        Step("place_order", stages=["quoted"], guard=quote_holds, to="browsing"),
    ],
)
