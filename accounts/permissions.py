from django.utils.translation import gettext as _

from accounts.errors import Forbidden
from accounts.models import User
from accounts.roles import Role


def require_staff(actor: User) -> None:
    if not actor.is_support:
        raise Forbidden("staff_only", _("Only staff can do this."))


def require_operator(actor: User) -> None:
    if not actor.is_operator:
        raise Forbidden("operators_only", _("Only an operator can do this."))


def require_approver(actor: User) -> None:
    if not actor.is_approver:
        raise Forbidden("approvers_only", _("Only an approver can do this."))


def require_admin(actor: User) -> None:
    if actor.role != Role.ADMIN:
        raise Forbidden("admins_only", _("Only an admin can do this."))
