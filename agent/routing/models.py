import uuid

from django.db import models
from django.utils import timezone

from accounts.models import User
from conversations.models import Conversation
from storage.fields import JSONText


class Miss(models.Model):
    """A message for which the router's first choice was not enough."""

    class Kind(models.TextChoices):
        UNOFFERED = "unoffered"
        """The model called a tool that it had not been offered."""
        SEARCHED = "searched"
        """The model asked for more tools. `tool` is the best that it was given."""
        CLARIFIED = "clarified"
        """The customer was asked, and picked `chosen`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    conversation = models.ForeignKey(Conversation, models.CASCADE, "misses", db_constraint=False)
    turn_id = models.UUIDField(null=True)
    kind = models.CharField(max_length=16, choices=Kind)
    text = models.TextField(help_text="The start of the customer's message.")
    scene = models.CharField(max_length=64, blank=True, help_text="The router's best guess.")
    offered = JSONText(default=list)
    tool = models.CharField(max_length=64, blank=True)
    chosen = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)


class BorrowedExample(models.Model):
    """An example that was made from a customer's message, wherever in the catalog it is."""

    customer = models.ForeignKey(User, models.CASCADE, "borrowed_examples")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    @classmethod
    def tie(cls, customer_id: int, text: str) -> None:
        # Not `get_or_create`, which would fail for good once two processes had both made one.
        if not cls.objects.filter(customer_id=customer_id, text=text).exists():
            cls.objects.create(customer_id=customer_id, text=text)
