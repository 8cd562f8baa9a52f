"""The shop's made-up products, and the order history that each customer starts with."""

from datetime import timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from demo import carrier, ledger
from demo.models import Customer, Order, OrderStatus, Product, Shipment, Stock

# Name, category, price, stock, description.
PRODUCTS = (
    ("Ceramic Mug", "kitchen", "14.00", 120, "Glazed stoneware, 350 ml, dishwasher safe."),
    ("Electric Kettle", "kitchen", "49.00", 18, "Steel, 1.7 litres, five temperatures."),
    ("Coffee Grinder", "kitchen", "64.50", 0, "Conical burrs with 30 settings."),
    ("Desk Lamp", "office", "39.00", 25, "Dimmable LED on a folding aluminium arm."),
    ("Dotted Notebook", "office", "9.50", 200, "A5, 160 pages, lies flat."),
    ("Wireless Headphones", "audio", "129.00", 7, "Noise cancelling, 30 hours of battery."),
    ("Wireless Speaker", "audio", "59.00", 3, "Waterproof, 12 hours of battery."),
    ("Canvas Backpack", "travel", "72.00", 14, "Waxed canvas, 20 litres, padded laptop sleeve."),
    ("Water Bottle", "travel", "22.00", 60, "Insulated steel, 750 ml."),
)
# Days ago, status, items. Oldest first, so that order numbers rise with time.
HISTORY = (
    (26, OrderStatus.DELIVERED, {"Wireless Headphones": 2, "Wireless Speaker": 1}),
    (12, OrderStatus.DELIVERED, {"Electric Kettle": 1, "Ceramic Mug": 2}),
    (2, OrderStatus.SHIPPED, {"Wireless Headphones": 1}),
    (1, OrderStatus.PROCESSING, {"Canvas Backpack": 1}),
    (0, OrderStatus.PROCESSING, {"Desk Lamp": 1, "Dotted Notebook": 3}),
)
# Paid back already. What is left of its order is enough for a refund to need staff approval.
ARRIVED_DAMAGED = "Wireless Speaker"
DELIVERY_TIME = timedelta(days=5)


def catalog() -> QuerySet[Product]:
    """Every product with its stock. The shelves are filled on first use."""
    if not Product.objects.exists():
        _fill_shelves()
    return Product.objects.select_related("stock")


def customer_for(user: User) -> Customer:
    """This user's side of the shop, made with sample orders on first use."""
    return Customer.objects.filter(user=user).first() or _open_account(user)


def orders_of(user: User) -> QuerySet[Order]:
    """The only orders this user may see or change, newest first."""
    return customer_for(user).orders.select_related("shipment").prefetch_related("lines__product")


@transaction.atomic
def _fill_shelves() -> None:
    for name, category, price, quantity, description in PRODUCTS:
        product, _ = Product.objects.get_or_create(
            name=name,
            defaults={"category": category, "price": Decimal(price), "description": description},
        )
        Stock.objects.get_or_create(product=product, defaults={"quantity": quantity})


@transaction.atomic
def _open_account(user: User) -> Customer:
    # Parallel calls can both get here; the unique user lets only one of them write the history.
    customer, created = Customer.objects.get_or_create(
        user=user, defaults={"address": "1 Sample Street, Exampleton", "phone": "555-0100"}
    )
    if created:
        products = {product.name: product for product in catalog()}
        for days_ago, status, items in HISTORY:
            order = ledger.record_order(
                customer=customer, items={products[name]: count for name, count in items.items()}
            )
            _age(order, timedelta(days=days_ago), status)
            if ARRIVED_DAMAGED in items:
                _refund_on_arrival(order, products[ARRIVED_DAMAGED].price)
    return customer


def _age(order: Order, age: timedelta, status: OrderStatus) -> None:
    order.placed_at -= age
    order.status = status
    order.save()
    if status != OrderStatus.PROCESSING:
        Shipment.objects.create(
            order=order,
            carrier=carrier.NAME,
            tracking_number=f"SP{order.pk:06}",
            arrives_on=timezone.localdate(order.placed_at + DELIVERY_TIME),
        )


def _refund_on_arrival(order: Order, amount: Decimal) -> None:
    refund = ledger.refund(order=order, amount=amount, reason="Arrived damaged")
    refund.created_at = order.placed_at + DELIVERY_TIME
    refund.save()
