from tests.site.route_rules import ADMINS, ANYONE

SITE = "console/widget/<site_key>/"

RULES = {
    "GET api/": ANYONE,
    "GET api/v1/openapi.json": ANYONE,
    "GET widget/<site_key>/": ANYONE,
    "POST api/v1/widget/logout/": ANYONE,
    # A cookie opens none of these: they take a site's token, or the session that it led to.
    "POST api/v1/widget/sites/<site_key>/session/": set(),
    "GET widget/chat/": set(),
    "GET widget/partials/conversations/": set(),
    "GET widget/partials/model/": set(),
    "GET console/widget/": ADMINS,
    "GET console/widget/new/": ADMINS,
    f"GET {SITE}": ADMINS,
    f"POST {SITE}secret/": ADMINS,
    f"POST {SITE}check/": ADMINS,
    f"POST {SITE}remove/": ADMINS,
    "GET demo/shop/": ANYONE,
    "GET demo/shop/handrail-token": ANYONE,
    "POST demo/shop/switch/": ANYONE,
}


def VALUES(site, people):
    people["owner"].api.get(f"{site.url}/demo/shop/")  # Makes the storefront's site.
    return {"site_key": "site_sample_shop"}
