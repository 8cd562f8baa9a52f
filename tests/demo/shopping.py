"""The shop's tools, called as Handrail would call them but without its gate."""

import uuid
from dataclasses import replace

from demo.tools import checkout


def another_call(ctx):
    return replace(ctx, idempotency_key=uuid.uuid4().hex)


def buy(ctx, product, quantity=1):
    checkout.get_quote(ctx, product, quantity)
    return checkout.place_order(another_call(ctx), product, quantity)
