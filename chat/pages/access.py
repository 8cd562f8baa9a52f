from django.http import HttpRequest
from django.utils.translation import gettext as _

from accounts.errors import Unauthenticated
from accounts.models import User


def signed_in(request: HttpRequest) -> User:
    """The user, or a 401. A partial must not redirect: htmx would swap in the sign-in page."""
    if not isinstance(request.user, User):
        raise Unauthenticated("not_authenticated", _("Please sign in."))
    return request.user
