"""Invitations. Whoever opens one chooses their own name and password, and gets its role."""

from datetime import timedelta

from django.core.mail import EmailMessage
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit, links
from accounts.errors import Conflict
from accounts.models import Invitation, User
from accounts.permissions import require_admin
from accounts.roles import Role
from accounts.users import require_given_role, require_valid

_LIFETIME = timedelta(days=7)


def invite(*, role: str, email: str, actor: User) -> tuple[links.Link, bool]:
    """The link, and whether it was e-mailed. It replaces any earlier one for that address."""
    require_admin(actor)
    require_given_role(role)
    require_valid("email", email)
    if email and (other := User.objects.filter(email__iexact=email, external_id="").first()):
        message = _("%(name)s already has this address. Change their role instead.")
        raise Conflict("email_taken", message % {"name": other.username})
    link = links.new_link("account:invitation", _LIFETIME)
    with transaction.atomic():
        Invitation.objects.filter(email__iexact=email).exclude(email="").delete()
        Invitation.objects.create(
            digest=link.digest, role=role, email=email, invited_by=actor, expires_at=link.expires_at
        )
        audit.record("invitation.created", actor, email, role=role)
    text = _("%(name)s has invited you. This link creates your account, within 7 days:")
    body = f"{text % {'name': actor.username}}\n\n{link.url}\n"
    return link, links.was_sent(EmailMessage(_("Your invitation to Handrail"), body, to=[email]))


def open_invitations(*, actor: User) -> QuerySet[Invitation]:
    require_admin(actor)
    found = Invitation.objects.filter(expires_at__gt=timezone.now())
    return found.select_related("invited_by").order_by("-pk")


@transaction.atomic
def revoke_invitation(*, invitation_id: int, actor: User) -> None:
    invitation = open_invitations(actor=actor).filter(pk=invitation_id).first()
    if invitation is None or not invitation.delete()[0]:
        raise links.used_up()
    audit.record("invitation.revoked", actor, invitation.email, role=invitation.role)


def get_invitation(secret: str) -> Invitation:
    return _still_open(**links.live(secret))


@transaction.atomic
def accept_invitation(*, invitation_id: int, user: User) -> None:
    """Save `user`, who is new, with the invitation's role and address."""
    invitation = _still_open(pk=invitation_id, expires_at__gt=timezone.now())
    if not invitation.delete()[0]:  # Another request used it first.
        raise links.used_up()
    user.role, user.email = invitation.role, invitation.email or user.email
    try:
        user.save()
    except IntegrityError:
        raise Conflict("name_taken", _("A user with that username already exists.")) from None
    inviter = invitation.invited_by.username
    audit.record("invitation.accepted", user, user.username, role=user.role, invited_by=inviter)


def _still_open(**where: object) -> Invitation:
    trusted = Invitation.objects.filter(invited_by__role=Role.ADMIN, invited_by__is_active=True)
    if (invitation := trusted.filter(**where).first()) is None:
        raise links.used_up()
    return invitation
