"""The tools that every stack offers. Peers import this too, so it needs no package."""

import hashlib
import itertools
import os
from collections.abc import Callable

INSTRUCTIONS = "You are the assistant of an online shop. Use the tools to answer about orders."


def reference(action: str, order_id: str) -> str:
    """A value that reaches the model only if that tool really ran on that order."""
    return hashlib.sha256(f"{action} {order_id}".encode()).hexdigest()[:12]


def get_order(order_id: str) -> dict[str, str]:
    """Look up the status of one order by its number."""
    return {"status": "shipped", "reference": reference("get_order", order_id)}


def cancel_order(order_id: str) -> dict[str, str]:
    """Cancel an order that has not shipped."""
    return {"status": "cancelled", "reference": reference("cancel_order", order_id)}


def track_parcel(parcel_id: str) -> dict[str, str]:
    """Find where a parcel is now."""
    return {"place": "depot"}


def get_invoice(invoice_id: str) -> dict[str, str]:
    """Fetch the total of an invoice."""
    return {"total": "20.00"}


def get_refund(refund_id: str) -> dict[str, str]:
    """Tell whether a refund has been paid."""
    return {"status": "paid"}


def get_product(product_id: str) -> dict[str, str]:
    """Describe a product and give its price."""
    return {"name": "Kettle", "price": "20.00"}


def check_stock(product_id: str) -> dict[str, str]:
    """Count how many of a product are in stock."""
    return {"count": "3"}


def search_products(query: str) -> dict[str, str]:
    """Search the catalog for products by keyword."""
    return {"best_match": "Kettle"}


def find_store(city: str) -> dict[str, str]:
    """Find the address of the store in a city."""
    return {"address": "1 High Street"}


def get_policy(topic: str) -> dict[str, str]:
    """Quote the shop's policy on returns, delivery or privacy."""
    return {"text": "Returns are free for 30 days."}


_THINGS = (
    "account address basket booking brand bundle campaign carrier category claim contract coupon "
    "courier credit customer delivery deposit device discount dispute employee event expense "
    "feedback gift_card inspection installation licence loan location loyalty_card message "
    "newsletter pallet payout price_list promotion purchase_request question quote repair report "
    "review shelf subscription supplier survey ticket warranty"
).split()
_ACTIONS = "archive assign copy count export flag list rate rename summarise".split()


def _other_tool(thing: str, action: str) -> Callable[..., dict[str, str]]:
    def run(name: str, note: str) -> dict[str, str]:
        return {"status": "done"}

    run.__name__ = run.__qualname__ = f"{action}_{thing}"
    words = thing.replace("_", " ")
    run.__doc__ = f"{action.capitalize()} a {words} by its name. Not for other kinds of record."
    return run


_TEN = (
    get_order,
    cancel_order,
    track_parcel,
    get_invoice,
    get_refund,
    get_product,
    check_stock,
    search_products,
    find_store,
    get_policy,
)
_OTHERS = itertools.starmap(_other_tool, itertools.product(_THINGS, _ACTIONS))
TOOLS = (*_TEN, *itertools.islice(_OTHERS, int(os.environ.get("SHOP_TOOLS", 10)) - len(_TEN)))
NEEDS_APPROVAL = frozenset({"cancel_order"})
