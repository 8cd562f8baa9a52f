import uuid

from tests.site.route_rules import ADMINS

TOOL = "console/tools/<tool_name>/"

RULES = {
    **dict.fromkeys(
        [
            "GET console/tools/",
            f"GET {TOOL}",
            f"POST {TOOL}",
            f"POST {TOOL}preview/",
            f"POST {TOOL}switch/",
            f"GET {TOOL}try/",
            "GET console/scenes/",
            "GET console/scenes/edit/",
            "POST console/scenes/edit/",
            "GET console/assistant/",
            "POST console/assistant/",
            "POST console/assistant/preview/",
            "GET console/review/",
            "POST console/review/",
            "POST console/review/entry/",
            "GET console/versions/",
            "GET console/versions/<version_number>/",
            "GET console/versions/<version_number>/roll-back/",
            "POST console/versions/<version_number>/roll-back/",
            "GET console/catalog.json",
        ],
        ADMINS,
    ),
    "GET console/tried/<tried_call_id>/": set(),  # Nobody has tried this call.
}
VALUES = {"tool_name": "list_orders", "version_number": 1, "tried_call_id": uuid.UUID(int=1)}
