"""The storefront's entry under Widget in the console, and the tokens that it signs."""

import time

from accounts.models import User
from chat.widget.models import Member, Site
from chat.widget.sites import new_secret

_KEY = "site_sample_shop"


def storefront_site(origin: str) -> Site:
    """An admin would type the origin, but the demo learns its own only from a request."""
    defaults = {"name": "Sample Shop", "slug": "demo.shop", "accent": "#1f6b52"}
    site, _created = Site.objects.get_or_create(
        key=_KEY, defaults={**defaults, "secret": new_secret(), "origins": [origin]}
    )
    if origin not in site.origins:
        site.origins.append(origin)
        site.save(update_fields=["origins"])
    return site


def token_for(site: Site, customer: User) -> str:
    import jwt  # Slow to import.

    # A real site's customer would be new here. This one is tied to the account with the orders.
    Member.objects.update_or_create(
        user=customer, defaults={"site": site, "subject": customer.username}
    )
    claims = {"sub": customer.username, "aud": site.key, "exp": int(time.time()) + 300}
    details = {"name": customer.first_name, "email": customer.email}
    return jwt.encode(claims | details, site.secret, "HS256")
