"""From what a customer typed to one of their orders, or to a product."""

import re
import unicodedata

from demo.models import ORDER_NUMBER_OFFSET, Order, Product
from demo.samples import catalog, orders_of
from tools import ToolContext, ToolError

ORDER_NUMBER = re.compile(r"(?:order)?[\s#]*(?:ord)?[\s#\-\u2010-\u2015]*(\d{1,12})", re.IGNORECASE)
FILLER_WORDS = frozenset({"a", "all", "an", "any", "for", "item", "of", "product", "some", "the"})


def find_order(ctx: ToolContext, order_id: str) -> Order:
    """Another customer's order gets the same answer as one that does not exist."""
    number = ORDER_NUMBER.fullmatch(unicodedata.normalize("NFKC", order_id).strip())
    if number:
        order = orders_of(ctx.user).filter(pk=int(number[1]) - ORDER_NUMBER_OFFSET).first()
        if order:
            return order
    raise ToolError(
        "NOT_FOUND",
        f"There is no order {order_id} on this account.",
        suggestion="Ask the customer to check the order number.",
    )


def search(query: str) -> list[Product]:
    """The products that match the most words of `query`; all of them if it has no words."""
    wanted = _words(query)
    scores = {product: len(wanted & _about(product)) for product in catalog()}
    best = max(scores.values())
    if wanted and not best:
        return []
    return [product for product, score in scores.items() if score == best]


def find_product(name: str) -> Product:
    """Every word must fit, so that a "laptop" or a "wireless mouse" is not sold as a near miss."""
    wanted = _words(name)
    products = list(catalog())
    matches = [p for p in products if wanted & _words(p.name) and wanted <= _about(p)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ToolError(
            "INVALID_ARGUMENTS",
            f"{name} could be {' or '.join(product.name for product in matches)}.",
            suggestion="Ask the customer which one they mean.",
        )
    similar = ", ".join(product.name for product in search(name) or products)
    raise ToolError(
        "NOT_FOUND",
        f"The shop does not sell {name}.",
        suggestion=f"Offer what it does sell: {similar}.",
    )


def _about(product: Product) -> set[str]:
    return _words(f"{product.name} {product.category} {product.description}")


def _words(text: str) -> set[str]:
    words = re.findall(r"[^\W_]+", text.casefold())
    return {word.removesuffix("s") for word in words} - FILLER_WORDS - {""}
