"""What invitations and password resets share: a secret in a link, and an e-mail that carries it."""

import logging
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.errors import NotFound
from accounts.tokens import digest

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Link:
    url: str
    digest: str
    expires_at: datetime


def site_address(route: str, *arguments: str) -> str:
    """From the settings. A request's Host header is its sender's to choose."""
    return f"{settings.SITE_URL}{reverse(route, args=arguments)}"


def new_link(route: str, lifetime: timedelta) -> Link:
    secret = secrets.token_urlsafe(32)
    return Link(site_address(route, secret), digest(secret), timezone.now() + lifetime)


def live(secret: str) -> dict[str, object]:
    """The lookups that find this link's row, unless it has expired."""
    return {"digest": digest(secret), "expires_at__gt": timezone.now()}


def used_up() -> NotFound:
    return NotFound("link_used", _("This link has been used or has expired."))


def was_sent(message: EmailMessage) -> bool:
    """For an admin who is waiting, and can pass the link on another way."""
    if not settings.SENDS_EMAIL or not message.recipients():
        return False
    try:
        return bool(message.send())
    except (OSError, ValueError) as error:
        logger.warning("A link could not be e-mailed: %s", type(error).__name__)
        return False
