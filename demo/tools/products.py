"""Browsing the shop."""

from typing import Annotated

from django.utils.translation import gettext_noop as _
from pydantic import Field

from demo.lookup import find_product, search
from demo.models import dollars
from demo.tools._shared import ProductName
from tools import ToolContext, scene, tool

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
    # A purchase takes up to six, and four more if its quote lapses under the card.
    max_rounds=10,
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


@tool(
    permission="readonly",
    scene="products",
    label=_("Looking up the product"),
    alternatives=["search_products"],
)
def get_product(ctx: ToolContext, product: ProductName) -> dict[str, str]:
    """Get the price and description of one product. Not for stock or browsing."""
    found = find_product(product)
    return {"product": found.name, "price": dollars(found.price), "description": found.description}


@tool(
    permission="readonly",
    scene="products",
    label=_("Checking the stock"),
    alternatives=["search_products"],
)
def check_stock(ctx: ToolContext, product: ProductName) -> dict[str, object]:
    """Check whether a product is in stock. Returns how many are left. Reserves nothing."""
    found = find_product(product)
    left = found.stock.quantity
    return {"product": found.name, "status": "in stock" if left else "sold out", "left": left}
