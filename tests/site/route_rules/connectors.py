import json

from tests.site.route_rules import ADMINS

CONNECTION = "console/connections/<connection_name>/"
RULES = {
    "GET console/connections/": ADMINS,
    "GET console/new-connection/": ADMINS,
    f"GET {CONNECTION}": ADMINS,
    f"POST {CONNECTION}check/": ADMINS,
    f"GET {CONNECTION}tools/": ADMINS,
    f"POST {CONNECTION}remove/": ADMINS,
    "POST console/import/": ADMINS,
    "GET console/new-http-tool/": ADMINS,
    "GET console/requests/<connector_tool>/": ADMINS,
}


def VALUES(site, people):
    connector = {"connection": "self", "method": "GET", "path": "/healthz"}
    tools = [{"name": "get_health", "permission": "readonly", "connector": connector}]
    (site.folder / "health.json").write_text(json.dumps({"tools": tools}))
    site.run("catalog", "import", "health.json", "--base-url", site.url)
    return {"connection_name": "self", "connector_tool": "get_health"}
