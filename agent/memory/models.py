import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from conversations.models import Conversation
from storage.quick import QuickModel


class Memory(QuickModel):
    """Something about a customer that outlasts the conversation it came from."""

    class Kind(models.TextChoices):
        FACT = "fact", _("Fact")
        """The customer's own words, or what a tool reported."""
        INFERENCE = "inference", _("Inference")
        """The model's words. It vouches for nothing."""

    class Topic(models.TextChoices):
        PREFERENCE = "preference", _("Preference")
        SUMMARY = "summary", _("Earlier conversation")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(User, models.CASCADE, "memories", db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    topic = models.CharField(max_length=16, choices=Topic)
    text = models.TextField(help_text="Empty for a deleted summary, which must not be made again.")
    conversation = models.ForeignKey(Conversation, models.CASCADE, "memories")
    message_id = models.UUIDField(null=True, help_text="Where the customer said it.")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(db_index=True)

    shown_to_customer = ("kind", "topic", "text", "created_at", "expires_at")

    class Meta:
        indexes = [models.Index(fields=["owner", "created_at"], name="memory_of_owner")]

    @property
    def vouches(self) -> bool:
        """Whether an identifier in it counts as given by the customer."""
        return (self.kind, self.topic) == (self.Kind.FACT, self.Topic.PREFERENCE)
