import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from accounts import audit
from accounts.links import live, used_up
from accounts.models import SetupLink, User
from accounts.roles import Role
from accounts.tokens import digest

_LIFETIME = timedelta(days=1)


def issue_setup_secret() -> str | None:
    """The secret part of a link that creates the first admin, or None if there is one."""
    if _has_admin():
        return None
    secret = secrets.token_urlsafe(32)
    SetupLink.objects.create(digest=digest(secret), expires_at=timezone.now() + _LIFETIME)
    return secret


def require_setup_secret(secret: str) -> None:
    links = SetupLink.objects.filter(**live(secret))
    if _has_admin() or not links.exists():
        raise used_up()


@transaction.atomic
def create_first_admin(*, secret: str, user: User) -> None:
    require_setup_secret(secret)
    deleted, _counts = SetupLink.objects.all().delete()
    if not deleted:  # Another request used a link first.
        raise used_up()
    user.role = Role.ADMIN
    user.save()
    audit.record("admin.created", user, user.username)


def _has_admin() -> bool:
    return User.objects.filter(role=Role.ADMIN, is_active=True).exists()
