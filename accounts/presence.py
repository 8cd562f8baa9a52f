"""Which operators are at work."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from accounts.roles import Role

OPERATORS = (Role.OPERATOR, Role.ADMIN)
_IN_FOR = timedelta(seconds=60)


def mark_present(user: User) -> None:
    User.objects.filter(pk=user.pk).update(seen_at=timezone.now())


def operators_in() -> QuerySet[User]:
    recently = timezone.now() - _IN_FOR
    return User.objects.filter(seen_at__gt=recently, role__in=OPERATORS, is_active=True)
