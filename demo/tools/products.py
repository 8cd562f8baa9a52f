"""Browsing and buying."""

from typing import Annotated

from django.utils.translation import gettext_noop as _
from pydantic import Field

from demo import ledger
from demo.lookup import find_product, search
from demo.models import Product, dollars
from demo.samples import customer_for
from demo.tools._shared import reporting_lost_race
from tools import ToolContext, ToolError, scene, tool

ProductName = Annotated[
    str, Field(title=_("Product"), description="The product's name.", max_length=100)
]

scene(
    "products",
    title=_("Products"),
    description=_("Browse the shop, check stock and buy."),
    instructions="You help the customer find and buy products. Prices are in US dollars.",
    examples=[
        _("Is the desk lamp in stock?"),
        _("Search for kitchen products"),
        _("I want to buy 2 ceramic mugs"),
    ],
)


@tool(permission="readonly", scene="products", label=_("Searching the shop"))
def search_products(
    ctx: ToolContext,
    query: Annotated[str, Field(description="Keywords, or empty for all.", max_length=100)] = "",
) -> dict[str, object]:
    """Find products by keyword or category. Not for one known product. Returns price and stock."""
    return {
        "products": [
            {"name": found.name, "price": dollars(found.price), "left": found.stock.quantity}
            for found in search(query)
        ]
    }


@tool(permission="readonly", scene="products", label=_("Looking up the product"))
def get_product(ctx: ToolContext, product: ProductName) -> dict[str, str]:
    """Get the price and description of one product. Not for stock or browsing."""
    found = find_product(product)
    return {"product": found.name, "price": dollars(found.price), "description": found.description}


@tool(permission="readonly", scene="products", label=_("Checking the stock"))
def check_stock(ctx: ToolContext, product: ProductName) -> dict[str, object]:
    """Check whether a product is in stock. Returns how many are left. Reserves nothing."""
    found = find_product(product)
    left = found.stock.quantity
    return {"product": found.name, "status": "in stock" if left else "sold out", "left": left}


def _available(product: str, quantity: int) -> Product:
    found = find_product(product)
    if (left := found.stock.quantity) < quantity:
        raise ToolError(
            "CONFLICT",
            f"Only {left} of the {found} are left." if left else f"The {found} is sold out.",
            suggestion="Offer a smaller quantity." if left else "Offer another product.",
        )
    return found


def describe_purchase(ctx: ToolContext, product: str, quantity: int = 1) -> dict[str, str]:
    found = _available(product, quantity)
    return {
        _("Items"): f"{quantity} x {found}",
        _("Total"): dollars(found.price * quantity),
        _("Delivery address"): customer_for(ctx.user).address,
    }


@tool(
    permission="user_confirm",
    scene="products",
    label=_("Placing your order"),
    title=_("Place an order"),
    effect=_("The order will be placed. This is a sample shop, so nothing is charged."),
    details=describe_purchase,
    receipt=_("Order {order_id} is placed: {items} for {total}."),
)
def place_order(
    ctx: ToolContext,
    product: ProductName,
    quantity: Annotated[int, Field(title=_("Quantity"), ge=1, le=99)] = 1,
) -> dict[str, str]:
    """Buy a product and charge the customer. Not for questions. Returns the new order number."""
    found, customer = _available(product, quantity), customer_for(ctx.user)
    with reporting_lost_race():
        order = ledger.sell(customer=customer, product=found, quantity=quantity)
    return {
        "order_id": order.number,
        "status": "placed",
        "items": order.contents,
        "total": dollars(order.total),
    }
