from tests.site.route_rules import ADMINS, USERS

RULES = {
    "GET console/": ADMINS,
    "GET console/handoffs/": ADMINS,
    "GET console/model-calls/": ADMINS,
    "GET console/readiness/": ADMINS,
    "GET demo/tour/": USERS,
    "POST demo/tour/trace/": ADMINS,
    "POST demo/history/remove/": ADMINS,
}
