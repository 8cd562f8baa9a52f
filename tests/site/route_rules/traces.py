from tests.site.route_rules import ADMINS, STAFF

RULES = {
    "GET metrics": set(),  # No account opens it, only its own token.
    "GET api/v1/calls/<call_id>/": STAFF,
    "GET console/traces/": ADMINS,
    "GET console/traces/export/<export_format>/": ADMINS,
    "GET console/traces/<call_id>/": ADMINS,
    "GET console/traces/<call_id>/result/": ADMINS,
    "GET console/traces/rows/": ADMINS,
    "GET console/turns/<conversation_id>/<turn_id>/step/": ADMINS,
    "GET console/turns/": ADMINS,
    "GET console/turns/<conversation_id>/": ADMINS,
    "GET console/turns/<conversation_id>/<turn_id>/": ADMINS,
}


def VALUES(site, people):
    [newest] = people["admin"].api.get("calls/?tool_name=ring_bell").json()["results"]
    return {"export_format": "csv", "turn_id": newest["turn"]}
