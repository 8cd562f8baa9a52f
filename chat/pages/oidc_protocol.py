"""OpenID Connect's exchange, by django-allauth. This module loads only when a provider is set.

allauth's own accounts are not used: rows in its tables would be out of an erasure's reach, and in
its way, once the provider was switched off again.
"""

import logging
import secrets
from typing import Any, NoReturn

from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext as _

from accounts.errors import Refusal, Unauthenticated
from accounts.identities import Claims
from accounts.links import site_address

logger = logging.getLogger(__name__)

_PROVIDER = "staff"
_EMAIL = ("email", "email_verified")
# What a provider that is down, or answers nonsense, makes allauth raise.
_FAILURES = (OAuth2Error, OSError, LookupError, TypeError, ValueError)


class _Vouched(Exception):
    def __init__(self, login: Any) -> None:
        self.login = login


class Handover(DefaultSocialAccountAdapter):  # type: ignore[misc]
    """Ends allauth's part as soon as the provider has answered."""

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> NoReturn:
        raise _Vouched(sociallogin)

    def on_authentication_error(self, request: HttpRequest, provider: Any, **facts: Any) -> None:
        if facts["exception"]:
            raise _failed(facts["exception"])
        if "state" not in facts["extra_context"]:
            message = _("This sign-in has expired, or began elsewhere. Start again at %(address)s.")
            raise Unauthenticated("expired", message % {"address": site_address("login")})
        logger.warning("The sign-in provider refused: %.200r", request.GET.get("error"))
        raise Unauthenticated("declined", _("The sign-in was cancelled or refused."))


class _Exchange(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def get_callback_url(self, request: HttpRequest, app: Any) -> str:
        return site_address("account:provider_callback")

    def complete_login(self, request: HttpRequest, app: Any, token: Any, **answer: Any) -> Any:
        if self.openid_config["issuer"].rstrip("/") != settings.OIDC_ISSUER.rstrip("/"):
            raise OAuth2Error(f"The provider says that it is {self.openid_config['issuer']}.")
        if not answer["response"].get("id_token"):
            raise OAuth2Error("The provider sent no ID token.")
        self.did_fetch_access_token = False  # Or allauth would not check the token's signature.
        return super().complete_login(request, app, token, **answer)


def provider_address(request: HttpRequest, purpose: dict[str, Any]) -> str:
    """Where to send the browser. `purpose` waits in its session, with the state and PKCE secret."""
    provider = _Exchange(request, _PROVIDER).get_provider()
    provider.oauth2_adapter_class = _Exchange
    nonce = secrets.token_urlsafe(24)
    try:
        response = provider.redirect(
            request, "login", data=purpose | {"nonce": nonce}, auth_params={"nonce": nonce}
        )
    except _FAILURES as error:
        raise _failed(error) from None
    return str(response.url)


def read_answer(request: HttpRequest) -> tuple[Claims, dict[str, Any]]:
    """Who the provider vouches for, and the purpose that the sign-in began with."""
    try:
        OAuth2CallbackView.adapter_view(_Exchange(request, _PROVIDER))(request)
    except _Vouched as vouched:
        purpose, told = vouched.login.state["data"], vouched.login.account.extra_data
        token, more = told["id_token"], told["userinfo"]
        if token.get("nonce") != purpose["nonce"] or token.get("sub") != more["sub"]:
            raise _failed(OAuth2Error("The ID token is that of another sign-in.")) from None
        # An address and the word that it is verified must come from one place.
        source = token if token.keys() >= set(_EMAIL) else more
        return Claims(more | token | {name: source.get(name) for name in _EMAIL}), purpose
    except _FAILURES as error:
        raise _failed(error) from None
    raise _failed(OAuth2Error("The exchange did not finish."))


def _failed(error: Exception) -> Refusal:
    logger.warning("A sign-in through the provider failed: %.500r", error.__cause__ or error)
    message = _("The sign-in provider gave no answer that could be trusted. The log has the cause.")
    return Unauthenticated("provider_failed", message)
