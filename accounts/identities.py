"""Which user a provider's sign-in is. Being known to the provider gives nobody an account."""

import itertools
import re
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils.translation import gettext as _

from accounts import audit, limits
from accounts.errors import Conflict, Forbidden
from accounts.invitations import accept_invitation
from accounts.login import too_many_attempts
from accounts.models import Identity, User
from accounts.permissions import require_admin, require_staff
from accounts.roles import STAFF_ROLES, Role
from accounts.tokens import digest
from accounts.users import change_user

_PER_ADDRESS = limits.Rate(120, 300)


@dataclass(frozen=True)
class Claims:
    """From a token whose signature, issuer, audience and nonce have been checked."""

    values: dict[str, Any]

    @property
    def key(self) -> dict[str, str]:
        return {"issuer": self.values["iss"], "subject": self.values["sub"]}

    @property
    def verified_email(self) -> str:
        email, verified = self.values.get("email"), self.values.get("email_verified")
        # Other alphabets have letters that a database takes for ours when it ignores case.
        sound = isinstance(email, str) and re.fullmatch(r"[!-~]{1,64}@[!-~]{1,189}", email)
        return str(email) if sound and (verified is True or verified == "true") else ""

    @property
    def role(self) -> str:
        """The highest that the deployment gives to any of their groups."""
        name: str = settings.OIDC_ROLES_CLAIM
        groups: Any = self.values
        for part in [name] if name in self.values else name.split("."):
            groups = groups.get(part) if isinstance(groups, dict) else None
        listed = groups if isinstance(groups, list) else [groups]
        given = {settings.OIDC_ROLES.get(group) for group in listed if isinstance(group, str)}
        return next((role for role in reversed(STAFF_ROLES) if role in given), "")


def count_attempt(address: str) -> None:
    """Each one costs a session and a request to the provider."""
    if wait := limits.spend(f"provider:address:{digest(address)}", _PER_ADDRESS):
        raise too_many_attempts(wait)


def user_for(claims: Claims, *, invitation_id: int | None = None) -> User:
    identity = Identity.objects.filter(**claims.key).select_related("user").first()
    if identity and invitation_id:
        message = _("You already have an account, %(name)s. Ask an admin to change its role.")
        raise Conflict("has_account", message % {"name": identity.user.username})
    user = (identity or _first_sign_in(claims, invitation_id)).user
    if identity and identity.sets_role and settings.OIDC_ROLES:
        change_user(user=user, actor=None, role=claims.role or Role.CUSTOMER)
        user.refresh_from_db()
    if not (user.is_active and user.is_support):
        raise _unknown()
    return user


@transaction.atomic
def connect(claims: Claims, *, actor: User) -> None:
    """For a member of staff who has signed in another way."""
    require_staff(actor)
    _link(claims, actor, "account_page")


@transaction.atomic
def disconnect(*, user: User, actor: User) -> None:
    require_admin(actor)
    if user.identities.all().delete()[0]:
        User.objects.filter(pk=user.pk).update(sign_outs=F("sign_outs") + 1)
        audit.record("identity.removed", actor, user.username)


@transaction.atomic
def _first_sign_in(claims: Claims, invitation_id: int | None) -> Identity:
    if invitation_id:
        accept_invitation(invitation_id=invitation_id, user=(user := _new_user(claims)))
        if not user.is_support:  # Here, so that a customer's invitation is not used up.
            raise _unknown()
        return _link(claims, user, "invitation")
    if settings.OIDC_MATCH_EMAIL and claims.verified_email:
        staff = User.objects.filter(role__in=STAFF_ROLES, email__iexact=claims.verified_email)
        if same := list(staff[:2]):
            if len(same) > 1 or not same[0].is_active:
                raise _unknown()
            return _link(claims, same[0], "email")
    if not claims.role:
        raise _unknown()
    user = _new_user(claims)
    user.role = claims.role
    try:
        user.save()
    except IntegrityError:
        raise Conflict("name_taken", _("Someone has just taken your name. Try again.")) from None
    return _link(claims, user, "groups")


def _link(claims: Claims, user: User, by: str) -> Identity:
    try:
        identity = Identity.objects.create(**claims.key, user=user, sets_role=by == "groups")
    except IntegrityError:
        message = _("One of these two accounts is already connected to another. Ask an admin.")
        raise Conflict("already_connected", message) from None
    audit.record("identity.connected", user, user.username, by=by, role=user.role)
    return identity


def _new_user(claims: Claims) -> User:
    """A name is only a suggestion. It never selects an account that exists."""
    wanted = claims.values.get("preferred_username") or claims.verified_email
    stem = re.sub(r"[^\w.@+-]", "", User.normalize_username(str(wanted)))[:140] or "staff"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    free = next(name for name in names if not User.objects.filter(username__iexact=name).exists())
    user = User(username=free, email=claims.verified_email)
    user.set_unusable_password()
    return user


def _unknown() -> Forbidden:
    message = _("This sign-in belongs to no staff account here. Ask an admin for an invitation.")
    return Forbidden("no_staff_account", message)
