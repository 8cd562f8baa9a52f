"""The shop's writes to orders, money and stock.

Each is a compare-and-set on what the caller read, and raises `Outdated` when that no longer holds.
"""

from collections.abc import Mapping
from decimal import Decimal

from django.db import transaction
from django.db.models import F

from demo.models import Customer, Order, OrderLine, OrderStatus, Product, Refund, Stock


class Outdated(Exception):
    """The order or the stock does not allow this write. Nothing was changed."""


@transaction.atomic
def record_order(*, customer: Customer, items: Mapping[Product, int]) -> Order:
    """Store an order without taking stock, as the sample history needs."""
    order = Order.objects.create(
        customer=customer,
        address=customer.address,
        total=sum((product.price * count for product, count in items.items()), Decimal(0)),
    )
    OrderLine.objects.bulk_create(
        OrderLine(order=order, product=product, quantity=count, unit_price=product.price)
        for product, count in items.items()
    )
    return order


@transaction.atomic
def sell(*, customer: Customer, product: Product, quantity: int) -> Order:
    enough = Stock.objects.filter(product=product, quantity__gte=quantity)
    if not enough.update(quantity=F("quantity") - quantity):
        raise Outdated
    return record_order(customer=customer, items={product: quantity})


@transaction.atomic
def cancel(*, order: Order) -> Refund:
    if order.status != OrderStatus.PROCESSING:
        raise Outdated
    refund = _pay_back(order, order.refundable, "Order cancelled", OrderStatus.CANCELLED)
    # One order of locks, so that two cancellations cannot deadlock over the same products.
    for line in order.lines.order_by("product_id"):
        stock = Stock.objects.filter(product_id=line.product_id)
        stock.update(quantity=F("quantity") + line.quantity)
    return refund


@transaction.atomic
def refund(*, order: Order, amount: Decimal, reason: str) -> Refund:
    if order.status != OrderStatus.DELIVERED or not 0 < amount <= order.refundable:
        raise Outdated
    status = OrderStatus.REFUNDED if amount == order.refundable else OrderStatus.DELIVERED
    return _pay_back(order, amount, reason, status)


def redirect(*, order: Order, address: str) -> None:
    if not Order.objects.filter(pk=order.pk, status=OrderStatus.PROCESSING).update(address=address):
        raise Outdated


def _pay_back(order: Order, amount: Decimal, reason: str, status: OrderStatus) -> Refund:
    # The sum is made here and not with F(), because SQLite adds decimals as floats.
    unchanged = Order.objects.filter(pk=order.pk, status=order.status, refunded=order.refunded)
    if not unchanged.update(status=status, refunded=order.refunded + amount):
        raise Outdated
    return Refund.objects.create(order=order, amount=amount, reason=reason)
