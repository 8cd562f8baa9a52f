"""Suggested first messages that name the customer's own orders."""

from accounts.models import User
from demo.models import OrderStatus
from demo.samples import customer_for


def fill(user: User, text: str) -> str | None:
    """Replace `{shipped}` and the like with the user's newest order in that state.

    None when they have no such order, so that the suggestion is not shown.
    """
    for status in OrderStatus.values:
        placeholder = f"{{{status}}}"
        if placeholder in text:
            order = customer_for(user).orders.filter(status=status).first()
            if order is None:
                return None
            text = text.replace(placeholder, order.number)
    return text
