from tests.site.route_rules import ADMINS

RULES = {
    "GET console/routing/": ADMINS,
    "POST console/routing/result/": ADMINS,
    "GET console/routing/embedder/": ADMINS,
    "GET console/routing/misses/": ADMINS,
    "GET console/routing/confusions/": ADMINS,
    "GET console/routing/confusions/found/": ADMINS,
    "GET console/routing/examples/": ADMINS,
    "POST console/routing/examples/add/": ADMINS,
    "POST console/routing/examples/draft/": ADMINS,
    "GET console/routing/turn/<conversation_id>/<turn_id>/": ADMINS,
}
