"""API tokens. Only a digest is stored, so a copy of the database lets nobody in."""

import hashlib
import secrets

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import transaction

from accounts import audit
from accounts.errors import Refusal
from accounts.models import ApiToken, User
from accounts.roles import Role
from storage import rows


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@transaction.atomic
def issue_token(*, username: str, role: Role | None = None, email: str | None = None) -> str:
    """Make a token, creating the user if needed. A given role or address replaces the user's."""
    changes = {name: value for name, value in {"role": role, "email": email}.items() if value}
    try:
        for name, value in {"username": username, **changes}.items():
            User._meta.get_field(name).clean(value, None)  # type: ignore[union-attr]
    except ValidationError as error:
        raise Refusal("invalid_user", " ".join(error.messages)) from None
    user, _ = User.objects.get_or_create(
        username=User.normalize_username(username), defaults={"password": make_password(None)}
    )
    if changes:
        User.objects.filter(pk=user.pk).update(**changes)
        audit.record("user.changed", None, user.username, fields=list(changes), role=role)
    audit.record("token.issued", None, user.username)
    token = f"hr_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, digest=digest(token))
    return token


def user_for_header(authorization: str) -> User | None:
    """The active user whom an `Authorization: Bearer` header names."""
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return None
    token = rows.first(ApiToken, related=("user",), digest=digest(secret.strip()))
    return token.user if token and token.user.is_active else None
