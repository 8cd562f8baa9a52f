"""The shop's writes to orders, money and stock.

Each is a compare-and-set on what the caller read, and raises `Outdated` when that no longer holds.
`key` is the idempotency key of the call, by which a write can be found again.
"""

from collections.abc import Mapping
from decimal import Decimal

from django.db import transaction
from django.db.models import F

from demo.models import Customer, Order, OrderLine, OrderStatus, Product, Quote, Refund, Stock


class Outdated(Exception):
    """The order, the stock or the price does not allow this write. Nothing was changed."""


@transaction.atomic
def record_order(
    *, customer: Customer, items: Mapping[Product, int], key: str | None = None
) -> Order:
    """Store an order without taking stock, as the sample history needs."""
    order = Order.objects.create(
        customer=customer,
        address=customer.address,
        total=sum((product.price * count for product, count in items.items()), Decimal(0)),
        idempotency_key=key,
    )
    OrderLine.objects.bulk_create(
        OrderLine(order=order, product=product, quantity=count, unit_price=product.price)
        for product, count in items.items()
    )
    return order


@transaction.atomic
def sell(*, customer: Customer, quote: Quote, key: str) -> Order:
    product = Product.objects.filter(pk=quote.product_id, price=quote.unit_price).first()
    enough = Stock.objects.filter(product_id=quote.product_id, quantity__gte=quote.quantity)
    if product is None or not enough.update(quantity=F("quantity") - quote.quantity):
        raise Outdated
    return record_order(customer=customer, items={product: quote.quantity}, key=key)


@transaction.atomic
def cancel(*, order: Order, key: str) -> Refund:
    if order.status != OrderStatus.PROCESSING:
        raise Outdated
    refund = _pay_back(order, order.refundable, "Order cancelled", OrderStatus.CANCELLED, key)
    # One order of locks, so that two cancellations cannot deadlock over the same products.
    for line in order.lines.order_by("product_id"):
        stock = Stock.objects.filter(product_id=line.product_id)
        stock.update(quantity=F("quantity") + line.quantity)
    return refund


@transaction.atomic
def refund(*, order: Order, amount: Decimal, reason: str, key: str | None = None) -> Refund:
    if order.status != OrderStatus.DELIVERED or not 0 < amount <= order.refundable:
        raise Outdated
    status = OrderStatus.REFUNDED if amount == order.refundable else OrderStatus.DELIVERED
    return _pay_back(order, amount, reason, status, key)


def redirect(*, order: Order, address: str) -> None:
    if not Order.objects.filter(pk=order.pk, status=OrderStatus.PROCESSING).update(address=address):
        raise Outdated


def _pay_back(
    order: Order, amount: Decimal, reason: str, status: OrderStatus, key: str | None
) -> Refund:
    # The sum is made here and not with F(), because SQLite adds decimals as floats.
    unchanged = Order.objects.filter(pk=order.pk, status=order.status, refunded=order.refunded)
    if not unchanged.update(status=status, refunded=order.refunded + amount):
        raise Outdated
    return Refund.objects.create(order=order, amount=amount, reason=reason, idempotency_key=key)
