"""Browsing the shop."""

from typing import Annotated

from django.utils.translation import gettext_noop as _
from pydantic import Field

from demo.lookup import find_product, search
from demo.models import dollars
from demo.tools._examples import EXAMPLES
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


@tool(
    permission="readonly",
    scene="products",
    label=_("Searching the shop"),
    examples=EXAMPLES["search_products"],
)
def search_products(
    ctx: ToolContext,
    query: Annotated[str, Field(description="Keywords, or empty for all.", max_length=100)] = "",
) -> dict[str, object]:
    """Find products by keyword or category. Not for one known product. Returns price and stock.

    Use it when the customer asks what the shop sells, or looks for a kind of thing. It returns the
    matching products, each with its name, price and how many are left, and an empty query lists
    them all. Do not use it to describe one named product: use get_product for that.
    """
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
    examples=EXAMPLES["get_product"],
)
def get_product(ctx: ToolContext, product: ProductName) -> dict[str, str]:
    """Get the price and description of one product. Not for stock or browsing.

    Use it when the customer names a product and asks what it costs or what it is like. It returns
    the product's name, its price in dollars and its description. Do not use it to learn whether the
    product is available, or to list several: use check_stock or search_products for those.
    """
    found = find_product(product)
    return {"product": found.name, "price": dollars(found.price), "description": found.description}


@tool(
    permission="readonly",
    scene="products",
    label=_("Checking the stock"),
    alternatives=["search_products"],
    examples=EXAMPLES["check_stock"],
)
def check_stock(ctx: ToolContext, product: ProductName) -> dict[str, object]:
    """Check whether a product is in stock. Returns how many are left. Reserves nothing.

    Use it when the customer asks whether a product is available, and as the first step of every
    purchase, before get_quote. It returns the product's name, whether it is in stock or sold out,
    and the number left. Do not use it for a price or a description: use get_product for those.
    """
    found = find_product(product)
    left = found.stock.quantity
    return {"product": found.name, "status": "in stock" if left else "sold out", "left": left}
