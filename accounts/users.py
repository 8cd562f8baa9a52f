"""Finding users, and changing what they may do."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from accounts import audit
from accounts.errors import Conflict, NotFound, Refusal
from accounts.models import Invitation, ResetLink, User
from accounts.permissions import require_admin
from accounts.roles import STAFF_ROLES, Role

GIVEN_ROLES = (Role.CUSTOMER, *STAFF_ROLES)


def find_users(*, actor: User, search: str = "", group: str = "") -> QuerySet[User]:
    """`group` is a role, `staff` or `deactivated`. Visitors are listed only when looked for."""
    require_admin(actor)
    found = User.objects.order_by("username")
    if group == "deactivated":
        found = found.filter(is_active=False)
    elif group:
        found = found.filter(role__in=STAFF_ROLES if group == "staff" else [group])
    elif not search:
        found = found.exclude(role=Role.VISITOR)
    if search:
        named = Q(username__icontains=search) | Q(email__icontains=search)
        found = found.filter(named | Q(external_id=search))
    return found


def get_user(*, user_id: int, actor: User) -> User:
    require_admin(actor)
    return _existing(User.objects.filter(pk=user_id).first())


@transaction.atomic
def change_user(
    *, user: User, actor: User | None, role: str | None = None, email: str | None = None
) -> None:
    """`actor` is None for the command line and for a sign-in provider."""
    user = _lock(user, actor)
    given = {"role": role, "email": email}
    changes = {k: v for k, v in given.items() if v is not None and v != getattr(user, k)}
    if not changes:
        return
    for name, value in changes.items():
        require_valid(name, value)
    if "role" in changes:
        if user.is_from_widget:
            message = _("This user comes from the widget, so their role cannot be changed.")
            raise Refusal("widget_user", message)
        require_given_role(changes["role"])
        _step_down(user)
    user.reset_links.all().delete()  # They were meant for another address, or for less power.
    User.objects.filter(pk=user.pk).update(**changes)
    roles = {"was": user.role, "role": role} if "role" in changes else {}
    audit.record("user.changed", actor, user.username, fields=list(changes), **roles)


@transaction.atomic
def deactivate(*, user: User, actor: User | None) -> None:
    """Sessions, tokens and links end for good: reactivating does not bring them back."""
    user = _lock(user, actor)
    if not user.is_active:
        return
    _step_down(user)
    user.tokens.all().delete()
    user.reset_links.all().delete()
    User.objects.filter(pk=user.pk).update(is_active=False, sign_outs=F("sign_outs") + 1)
    audit.record("user.deactivated", actor, user.username)


@transaction.atomic
def reactivate(*, user: User, actor: User) -> None:
    user = _lock(user, actor)
    if User.objects.filter(pk=user.pk, is_active=False).update(is_active=True):
        audit.record("user.reactivated", actor, user.username)


def require_given_role(role: str) -> None:
    if role not in GIVEN_ROLES:
        raise Refusal("invalid_role", _("Choose customer, operator, approver or admin."))


def require_valid(field: str, value: str) -> None:
    try:
        User._meta.get_field(field).clean(value, None)  # type: ignore[union-attr]
    except ValidationError as error:
        raise Refusal("invalid_user", " ".join(error.messages)) from None


def _admins() -> QuerySet[User]:
    return User.objects.filter(role=Role.ADMIN, is_active=True)


def _lock(user: User, actor: User | None) -> User:
    """Lock every admin, in one order, so that two cannot remove each other at the same moment."""
    admins = list(_admins().select_for_update(no_key=True).order_by("pk"))
    if actor and actor not in admins:
        require_admin(User())
    return _existing(User.objects.select_for_update(no_key=True).filter(pk=user.pk).first())


def _step_down(user: User) -> None:
    if user.role != Role.ADMIN:
        return
    if user.is_active and not _admins().exclude(pk=user.pk).exists():
        raise Conflict("last_admin", _("This is the only admin. Make someone else an admin first."))
    # They know these links, and could use one to come back.
    Invitation.objects.filter(invited_by=user).delete()
    ResetLink.objects.filter(made_by=user).delete()


def _existing(user: User | None) -> User:
    if user is None:
        raise NotFound("not_found", _("There is no such user."))
    return user
