"""API tokens. Only a digest is stored, so a copy of the database lets nobody in."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.errors import NotFound, Refusal
from accounts.models import ApiToken, User
from accounts.permissions import require_admin
from accounts.roles import Role
from accounts.users import change_user, require_valid
from storage import rows

_NOTE_USE_EVERY = timedelta(minutes=5)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@transaction.atomic
def issue_token(
    *,
    username: str,
    role: Role | None = None,
    email: str | None = None,
    name: str = "",
    days: int | None = None,
) -> str:
    """Make a token, creating the user if needed. A given role or address replaces the user's."""
    require_valid("username", username)
    user, _created = User.objects.get_or_create(
        username=User.normalize_username(username), defaults={"password": make_password(None)}
    )
    if role or email:
        change_user(user=user, actor=None, role=role, email=email or None)
    return create_token(user=user, actor=None, name=name, days=days)


@transaction.atomic
def create_token(*, user: User, actor: User | None, name: str, days: int | None = None) -> str:
    """The token itself, which cannot be shown again."""
    if actor:
        require_admin(actor)
    if user.is_from_widget:
        raise Refusal("widget_user", _("This user comes from the widget, and cannot have a token."))
    if not user.is_active:
        raise Refusal("deactivated", _("This user is deactivated. Reactivate them first."))
    if len(name) > 80 or not (days is None or 1 <= days <= 3650):
        message = _("A token's name has at most 80 characters, and it lasts 1 to 3,650 days.")
        raise Refusal("invalid_token", message)
    secret = f"hr_{secrets.token_urlsafe(32)}"
    token = ApiToken.objects.create(
        user=user,
        digest=digest(secret),
        name=name,
        ending=secret[-4:],
        expires_at=timezone.now() + timedelta(days=days) if days else None,
    )
    audit.record("token.issued", actor, user.username, **_described(token))
    return secret


def find_tokens(*, actor: User, search: str = "") -> QuerySet[ApiToken]:
    require_admin(actor)
    found = ApiToken.objects.select_related("user").order_by("-pk")
    matching = Q(name__icontains=search) | Q(user__username__icontains=search) | Q(ending=search)
    return found.filter(matching) if search else found


@transaction.atomic
def revoke_token(*, token_id: int, actor: User) -> None:
    same = find_tokens(actor=actor).filter(pk=token_id)
    if (token := same.first()) is None or not same.delete()[0]:
        raise NotFound("not_found", _("There is no such token. It may have been revoked already."))
    audit.record("token.revoked", actor, token.user.username, **_described(token))


def user_for_header(authorization: str) -> User | None:
    """The active user whom an `Authorization: Bearer` header names."""
    scheme, _space, secret = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return None
    token = rows.first(ApiToken, related=("user",), digest=digest(secret.strip()))
    if token is None or token.has_expired or not token.user.is_active:
        return None
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > _NOTE_USE_EVERY:
        rows.update(ApiToken, {"id": token.pk}, last_used_at=now)
    return token.user


def _described(token: ApiToken) -> dict[str, str]:
    return {key: value for key in ("name", "ending") if (value := getattr(token, key))}
