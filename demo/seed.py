"""The accounts that the demo's login page offers."""

from dataclasses import dataclass

from django.db import transaction
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext, gettext_noop

from accounts.models import Role, User
from demo.models import SampleLogin
from demo.samples import customer_for

ACCOUNTS = (
    ("sample-customer", Role.CUSTOMER, gettext_noop("A sample customer with five orders")),
    ("sample-neighbour", Role.CUSTOMER, gettext_noop("Another customer, with their own orders")),
    ("sample-admin", Role.ADMIN, gettext_noop("A sample administrator")),
)


@dataclass(frozen=True)
class DemoAccount:
    username: str
    password: str
    role: Role
    description: str


def ensure_accounts() -> list[DemoAccount]:
    """Create the sample accounts. A name that a real user already has is left out."""
    for username, role, _description in ACCOUNTS:
        _ensure_account(username, role)
    return demo_accounts()


def demo_accounts() -> list[DemoAccount]:
    """The sample accounts that can sign in now, described in the active language."""
    logins = SampleLogin.objects.filter(key_fingerprint=_key_fingerprint(), user__is_active=True)
    ready = set(logins.values_list("user__username", flat=True))
    return [
        DemoAccount(username, _password(username), role, gettext(description))
        for username, role, description in ACCOUNTS
        if username in ready
    ]


@transaction.atomic
def _ensure_account(username: str, role: Role) -> None:
    user, created = User.objects.get_or_create(username=username, defaults={"role": role})
    login = SampleLogin(user=user) if created else SampleLogin.objects.filter(user=user).first()
    if login is None:
        return
    # Hashing is slow, and a new hash signs the user out everywhere.
    if login.key_fingerprint != _key_fingerprint():
        user.set_password(_password(username))
        user.save(update_fields=["password"])
        login.key_fingerprint = _key_fingerprint()
        login.save()
    if role == Role.CUSTOMER:
        customer_for(user)


def _password(username: str) -> str:
    return salted_hmac("demo.seed.password", username, algorithm="sha256").hexdigest()[:20]


def _key_fingerprint() -> str:
    return salted_hmac("demo.seed.fingerprint", "", algorithm="sha256").hexdigest()
