import math

from django.contrib.auth import authenticate
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from accounts import limits
from accounts.errors import Refusal, TooMany
from accounts.models import User
from accounts.tokens import digest

_PER_ACCOUNT = limits.Rate(5, 300)
_PER_ADDRESS = limits.Rate(30, 300)


def check_password(*, username: str, password: str, address: str) -> User:
    """Return the user, or refuse. Only failures count towards the limits."""
    account_key = f"login:account:{digest(User.normalize_username(username).casefold())}"
    address_key = f"login:address:{digest(address)}"
    # Counted before the check, or guesses sent together would all be tried.
    if wait := limits.spend(address_key, _PER_ADDRESS) or limits.spend(account_key, _PER_ACCOUNT):
        raise too_many_attempts(wait)
    user = authenticate(username=User.normalize_username(username), password=password)
    if not isinstance(user, User) or user.is_from_widget:
        raise Refusal("wrong_password", _("That username and password do not match."))
    limits.forget(account_key)
    limits.spend(address_key, _PER_ADDRESS, -1)
    return user


def too_many_attempts(wait: int) -> TooMany:
    minutes = math.ceil(wait / 60)
    message = ngettext(
        "Too many attempts. Try again in %(count)d minute.",
        "Too many attempts. Try again in %(count)d minutes.",
        minutes,
    )
    return TooMany(message % {"count": minutes}, retry_after=wait)
