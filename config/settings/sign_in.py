"""Staff sign-in through OpenID Connect. Without an issuer, django-allauth is never loaded."""

from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from config import environment as env
from config.settings import core

OIDC_ISSUER = env.url("HANDRAIL_OIDC_ISSUER").removesuffix("/.well-known/openid-configuration")
OIDC_NAME = env.text("HANDRAIL_OIDC_NAME")
OIDC_MATCH_EMAIL = env.choice("HANDRAIL_OIDC_MATCH_EMAIL", ("on", "off"), "off") == "on"
OIDC_ROLES_CLAIM = env.text("HANDRAIL_OIDC_ROLES_CLAIM", "groups")
OIDC_ROLES = env.json_object("HANDRAIL_OIDC_ROLES")
if any(role not in ("operator", "approver", "admin") for role in OIDC_ROLES.values()):
    raise env.invalid("HANDRAIL_OIDC_ROLES", "a map from groups to operator, approver or admin")

if OIDC_ISSUER:
    _issuer = urlsplit(OIDC_ISSUER)
    if _issuer.scheme != "https" and _issuer.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ImproperlyConfigured("HANDRAIL_OIDC_ISSUER must start with https://.")
    if not env.text("HANDRAIL_OIDC_CLIENT_ID"):
        raise ImproperlyConfigured("HANDRAIL_OIDC_CLIENT_ID is required with HANDRAIL_OIDC_ISSUER.")
    core.INSTALLED_APPS += [
        "allauth",
        "allauth.account",
        "allauth.socialaccount",
        "allauth.socialaccount.providers.openid_connect",
    ]
    core.MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware"]
    SOCIALACCOUNT_ADAPTER = "chat.pages.oidc_protocol.Handover"
    _app = {
        "provider_id": "staff",
        "client_id": env.text("HANDRAIL_OIDC_CLIENT_ID"),
        "secret": env.text("HANDRAIL_OIDC_CLIENT_SECRET"),
        "settings": {
            "server_url": OIDC_ISSUER.rstrip("/"),
            "oauth_pkce_enabled": True,
            "scope": ["openid", "profile", "email", *env.names("HANDRAIL_OIDC_SCOPES")],
        },
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_app]}}
