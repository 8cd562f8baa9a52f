import secrets

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from storage.fields import JSONText
from storage.secrets import SecretText

MAX_SUBJECT_LENGTH = 200


def new_key() -> str:
    return f"site_{secrets.token_hex(10)}"


class Scheme(models.TextChoices):
    AUTO = "auto", _("Follow the device")
    LIGHT = "light", _("Light")
    DARK = "dark", _("Dark")


class Position(models.TextChoices):
    RIGHT = "right", _("Bottom right")
    LEFT = "left", _("Bottom left")


class Site(models.Model):
    """Another site that embeds the chat and vouches for its own customers."""

    key = models.CharField(max_length=32, unique=True, default=new_key, help_text="Public.")
    name = models.CharField(max_length=60)
    slug = models.CharField(max_length=24, unique=True, help_text="Begins its users' names.")
    origins = JSONText(default=list)
    enabled = models.BooleanField(default=True)
    allows_visitors = models.BooleanField(default=False)
    # Tools tell customers apart by `external_id` alone, so only one site may choose it freely.
    plain_ids = models.BooleanField(default=False)

    secret = SecretText()
    former_secret = SecretText(blank=True)
    former_secret_until = models.DateTimeField(null=True)

    accent = models.CharField(max_length=7, default="#4f52d9")
    scheme = models.CharField(max_length=8, choices=Scheme, default=Scheme.AUTO)
    position = models.CharField(max_length=8, choices=Position, default=Position.RIGHT)
    language = models.CharField(max_length=16, blank=True, help_text="Empty for the browser's.")

    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ("name", "pk")
        constraints = (
            models.UniqueConstraint(
                fields=["plain_ids"], condition=models.Q(plain_ids=True), name="widget_plain_ids"
            ),
        )

    @property
    def in_grace(self) -> bool:
        """Whether the secret before this one still works."""
        return bool(self.former_secret_until and self.former_secret_until > timezone.now())


class Member(models.Model):
    """The only way from a site to a user. A visitor has no subject."""

    site = models.ForeignKey(Site, models.SET_NULL, related_name="members", null=True)
    subject = models.CharField(max_length=MAX_SUBJECT_LENGTH, blank=True)
    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    seen_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["site", "subject"], condition=~models.Q(subject=""), name="widget_subject"
            ),
        )


class Session(models.Model):
    """A frame's secret, or the pass with which a visitor gets one."""

    digest = models.CharField(max_length=64, unique=True)
    member = models.ForeignKey(Member, models.CASCADE, related_name="sessions")
    expires_at = models.DateTimeField(db_index=True)
