import uuid
from typing import Any

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone

from accounts.roles import STAFF_ROLES, Role
from storage.fields import JSONText

__all__ = ["ApiToken", "AuditEntry", "Counter", "OutgoingNotice", "Role", "SetupLink", "User"]


class User(AbstractUser):
    role = models.CharField(max_length=16, choices=Role, default=Role.CUSTOMER)
    external_id = models.CharField(
        max_length=255, blank=True, help_text="Who this is on the site that vouches for them."
    )
    seen_at = models.DateTimeField(null=True, blank=True, db_index=True, help_text="Staff only.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if kwargs.get("is_superuser"):  # Django's `createsuperuser` knows nothing of roles.
            kwargs.setdefault("role", Role.ADMIN)
        super().__init__(*args, **kwargs)

    @property
    def is_support(self) -> bool:
        """Whether this is a member of staff, in any of the three roles."""
        return self.role in STAFF_ROLES

    @property
    def is_operator(self) -> bool:
        return self.role in (Role.OPERATOR, Role.ADMIN)

    @property
    def is_approver(self) -> bool:
        return self.role in (Role.APPROVER, Role.ADMIN)


class ApiToken(models.Model):
    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    created_at = models.DateTimeField(default=timezone.now)


class SetupLink(models.Model):
    """A one-time link that creates the first admin."""

    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class Counter(models.Model):
    """How much of a rate limit has been used in its current window."""

    key = models.CharField(max_length=200, primary_key=True)
    used = models.BigIntegerField()
    resets_at = models.BigIntegerField(help_text="Seconds since the epoch.")


class AuditEntry(models.Model):
    """Names are copied rather than linked, so that an entry outlives what it tells of."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    action = models.CharField(max_length=64)
    actor = models.CharField(max_length=150, help_text="Empty for the system or the command line.")
    subject = models.CharField(max_length=200)
    details = JSONText()


class OutgoingNotice(models.Model):
    """A webhook or e-mail that has yet to be delivered."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    channel = models.CharField(max_length=16)
    topic = models.CharField(max_length=64)
    data = JSONText()
    created_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now, null=True, db_index=True)
