"""The sample shop's tables. Its rules about money and stock are also database constraints."""

from decimal import Decimal

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

ORDER_NUMBER_OFFSET = 1000
ADDRESS_LENGTH = 200
REASON_LENGTH = 200


def dollars(amount: Decimal) -> str:
    return f"${amount:,.2f}"


class SampleLogin(models.Model):
    """Marks a user as made by the demo, which may therefore set and show their password."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key_fingerprint = models.CharField(max_length=64)

    def __str__(self) -> str:
        return str(self.user)


class SampleHistory(models.Model):
    """One row. It outlives the history, so that what was removed is not made again."""

    class Stage(models.TextChoices):
        PLANNED = "planned"
        PRESENT = "present"
        REMOVED = "removed"

    stage = models.CharField(max_length=16, choices=Stage, default=Stage.PLANNED)
    versions = models.PositiveSmallIntegerField(
        default=0, help_text="How many of the first catalog versions are samples."
    )
    users = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+")


class SeenPage(models.Model):
    """A step of the tour that leaves no other record."""

    name = models.CharField(max_length=32, primary_key=True)


class Customer(models.Model):
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="shop_customer"
    )
    address = models.CharField(max_length=ADDRESS_LENGTH)
    phone = models.CharField(max_length=30)
    newsletter = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.user)


class Product(models.Model):
    name = models.CharField(max_length=100, unique=True)
    category = models.CharField(max_length=40)
    description = models.CharField(max_length=200)
    price = models.DecimalField(max_digits=10, decimal_places=2)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name


class Stock(models.Model):
    product = models.OneToOneField(Product, models.CASCADE, related_name="stock")
    quantity = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.quantity} x {self.product}"


class Quote(models.Model):
    """The price last offered in a conversation. A card shows it, and a sale charges it."""

    conversation = models.CharField(max_length=64, unique=True)
    product = models.ForeignKey(Product, models.CASCADE, related_name="+")
    quantity = models.PositiveIntegerField()
    unit_price = models.DecimalField(max_digits=10, decimal_places=2)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.quantity} x {self.product}"

    @property
    def total(self) -> Decimal:
        return self.unit_price * self.quantity


class CarrierOutage(models.Model):
    """The carrier is down for as long as it has a row here."""

    carrier = models.CharField(max_length=40, unique=True)

    def __str__(self) -> str:
        return self.carrier


class OrderStatus(models.TextChoices):
    PROCESSING = "processing", _("Processing")
    SHIPPED = "shipped", _("Shipped")
    DELIVERED = "delivered", _("Delivered")
    CANCELLED = "cancelled", _("Cancelled")
    REFUNDED = "refunded", _("Refunded")


class Order(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="orders")
    status = models.CharField(max_length=12, choices=OrderStatus, default=OrderStatus.PROCESSING)
    address = models.CharField(max_length=ADDRESS_LENGTH)
    total = models.DecimalField(max_digits=10, decimal_places=2)
    # The sum of its refunds, kept here so that one conditional UPDATE can enforce the limit.
    refunded = models.DecimalField(max_digits=10, decimal_places=2, default=Decimal(0))
    placed_at = models.DateTimeField(default=timezone.now)
    # Of the call that placed it. The sample history has none.
    idempotency_key = models.CharField(max_length=64, null=True, blank=True, unique=True)

    class Meta:
        ordering = ("-placed_at", "-pk")
        constraints = (
            models.CheckConstraint(
                condition=Q(refunded__gte=0, refunded__lte=F("total")),
                name="demo_refunds_within_total",
            ),
        )

    def __str__(self) -> str:
        return self.number

    @property
    def number(self) -> str:
        return f"ORD-{ORDER_NUMBER_OFFSET + self.pk}"

    @property
    def contents(self) -> str:
        return ", ".join(str(line) for line in self.lines.all())

    @property
    def refundable(self) -> Decimal:
        return self.total - self.refunded


class OrderLine(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="lines")
    product = models.ForeignKey(Product, models.PROTECT, related_name="+")
    quantity = models.PositiveIntegerField()
    unit_price = models.DecimalField(max_digits=10, decimal_places=2)

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return f"{self.quantity} x {self.product}"


class Shipment(models.Model):
    order = models.OneToOneField(Order, models.CASCADE, related_name="shipment")
    carrier = models.CharField(max_length=40)
    tracking_number = models.CharField(max_length=40)
    # The estimate while the order is shipped, and the actual day once it is delivered.
    arrives_on = models.DateField()

    def __str__(self) -> str:
        return self.tracking_number


class Refund(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="refunds")
    amount = models.DecimalField(max_digits=10, decimal_places=2)
    reason = models.CharField(max_length=REASON_LENGTH, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    idempotency_key = models.CharField(max_length=64, null=True, blank=True, unique=True)

    class Meta:
        ordering = ("-created_at", "-pk")
        constraints = (
            models.CheckConstraint(condition=Q(amount__gt=0), name="demo_refund_is_positive"),
        )

    def __str__(self) -> str:
        return f"{dollars(self.amount)} on {self.order}"
