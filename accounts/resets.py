"""New passwords: by a link that was e-mailed or made by an admin, or by giving the old one."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts import audit, limits, links
from accounts.errors import Refusal
from accounts.login import check_password, too_many_attempts
from accounts.models import OutgoingNotice, ResetLink, User
from accounts.outbox import Topic
from accounts.permissions import require_admin
from accounts.roles import Role
from accounts.tokens import digest

_EMAILED_LIFETIME = timedelta(hours=1)
_HANDED_LIFETIME = timedelta(days=1)
_PER_EMAIL = limits.Rate(3, 3600)
_PER_ADDRESS = limits.Rate(20, 3600)
_ACCOUNTS_PER_EMAIL = 5


def request_reset(*, email: str, address: str) -> None:
    """It does the same work whether or not there is such an account. The outbox sends later."""
    if not settings.SENDS_EMAIL:
        raise Refusal("no_email", _("This site sends no e-mail. Ask an admin for a reset link."))
    wait = limits.spend(f"reset:address:{digest(address)}", _PER_ADDRESS)
    if wait := wait or limits.spend(f"reset:email:{digest(email.casefold())}", _PER_EMAIL):
        raise too_many_attempts(wait)
    found = _may_ask().filter(email__iexact=email).values_list("pk", flat=True)
    data = {"users": list(found[:_ACCOUNTS_PER_EMAIL]), "language": translation.get_language()}
    OutgoingNotice.objects.create(channel="email", topic=Topic.PASSWORD_RESET, data=data)


def email_links(notice: OutgoingNotice) -> None:
    """The secret is made only now, so that the outbox never holds it."""
    if timezone.now() - notice.created_at > _EMAILED_LIFETIME:
        return
    for user in _may_ask().filter(pk__in=notice.data["users"]):
        with translation.override(notice.data["language"]):
            text = _("This link sets a new password for %(name)s. It works once, within an hour:")
            calm = _("If you did not ask for it, you need do nothing.")
            url = _store_link(user, None, _EMAILED_LIFETIME).url
            body = f"{text % {'name': user.username}}\n\n{url}\n\n{calm}\n"
            EmailMessage(_("Reset your password"), body, to=[user.email]).send()


@transaction.atomic
def make_reset_link(*, user: User, actor: User) -> links.Link:
    """For the admin to pass on. It also gives a first password to a user who has none."""
    require_admin(actor)
    if user.is_from_widget:
        raise Refusal("widget_user", _("This user comes from the widget, and has no password."))
    if not user.is_active:
        raise Refusal("deactivated", _("This user is deactivated. Reactivate them first."))
    user.reset_links.all().delete()
    audit.record("password.link_made", actor, user.username)
    return _store_link(user, actor, _HANDED_LIFETIME)


def user_to_reset(secret: str) -> User:
    found = ResetLink.objects.filter(**links.live(secret), user__is_active=True)
    if (link := found.select_related("user").first()) is None or link.user.is_from_widget:
        raise links.used_up()
    return link.user


def reset_password(*, secret: str, password: str) -> User:
    user = user_to_reset(secret)
    user.set_password(password)  # Slow on purpose, so not inside the transaction.
    with transaction.atomic():
        if not ResetLink.objects.filter(**links.live(secret)).delete()[0]:
            raise links.used_up()  # Another request used it first.
        _store_password(user, "password.reset")
    return user


def change_password(*, actor: User, old: str, new: str, address: str) -> None:
    """Guesses at the old password count as failed sign-ins."""
    check_password(username=actor.username, password=old, address=address)
    actor.set_password(new)
    with transaction.atomic():
        _store_password(actor, "password.changed")


def _may_ask() -> QuerySet[User]:
    """Someone who signs in through a provider must not outlast it by asking for a password."""
    ours = User.objects.filter(is_active=True, external_id="").exclude(role=Role.VISITOR)
    return ours.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exclude(password="")


def _store_link(user: User, actor: User | None, lifetime: timedelta) -> links.Link:
    link = links.new_link("account:reset", lifetime)
    user.reset_links.create(digest=link.digest, made_by=actor, expires_at=link.expires_at)
    return link


def _store_password(user: User, action: str) -> None:
    """A session holds a digest of the password, so this ends every other one."""
    user.save(update_fields=["password"])
    user.reset_links.all().delete()
    audit.record(action, user, user.username)
