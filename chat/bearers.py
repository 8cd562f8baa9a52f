"""The two secrets that may follow `Bearer`: an API token, and a widget's session."""

from django.http import HttpRequest

from accounts.models import User
from accounts.tokens import user_for_header
from chat.widget import sessions


def bearer_secret(request: HttpRequest) -> str | None:
    """None for any other scheme, as a proxy in front may use Basic for itself."""
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def user_for_bearer(secret: str) -> User | None:
    if secret.startswith(sessions.PREFIX):
        return sessions.user_for_secret(secret)
    return user_for_header(f"Bearer {secret}")
