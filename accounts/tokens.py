"""API tokens. Only a digest is stored, so a copy of the database lets nobody in."""

import hashlib
import secrets

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError

from accounts.errors import Refusal
from accounts.models import ApiToken, User
from accounts.roles import Role
from storage import rows


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue_token(*, username: str, role: Role | None = None) -> str:
    """Make a token, creating the user if needed. A given role replaces the user's own."""
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError as error:
        raise Refusal("invalid_username", " ".join(error.messages)) from None
    user, _ = User.objects.get_or_create(
        username=User.normalize_username(username), defaults={"password": make_password(None)}
    )
    if role is not None:
        User.objects.filter(pk=user.pk).update(role=role)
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
