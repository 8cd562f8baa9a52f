import uuid
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.http import QueryDict
from django.test.utils import CaptureQueriesContext

from insights.calls import search
from insights.calls.filters import CallFilter
from tests.traces.stored import store_call, user

pytestmark = pytest.mark.django_db

MARCH = datetime(2024, 3, 1, 9, 30, tzinfo=UTC)
KEY, TURN = uuid.uuid4(), uuid.uuid4()
EVERYTHING = "old invented slow refund refused declined"
FINDS = {
    "": EVERYTHING,
    "tool_name=slow": "slow",
    "state=blocked&state=rejected": "invented refused declined",
    "state=blocked,succeeded": "old invented refund",
    "error_code=TIMEOUT": "slow",
    "has_error=No": "old refund",
    "is_valid=false": "invented",
    "is_valid=True&has_error=1": "slow refused declined",
    "has_exception=true": "slow",
    "check=has_provenance": "invented",
    "origin=customer": "refund",
    "origin=none": "invented",
    "origin=server": "old",
    "input_args=杭州": "old",
    "input_args=ord-77": "invented",
    "input_args=%25": "refund",
    "result=PARCEL": "old",
    "result_truncated=true": "old",
    "cached=true": "old",
    "missed=true": "invented",
    "has_effect=true": "slow",
    "has_card=true": "refund refused declined",
    "card=accepted": "refund declined",
    "card=rejected": "refused",
    "permission=admin": "refund",
    "approved_by=grace": "refund declined",
    "decided_by=ada&state=rejected": "refused declined",
    "proposed_by=omar": "refund",
    "customer=bo": "slow",
    "min_ms=0": "old slow",
    "min_ms=1500": "slow",
    "max_ms=20": "old",
    "min_retries=2": "slow",
    "min_retries=3": "",
    "retry_count=0&min_ms=0": "old",
    "min_tokens=50": "slow",
    "max_tokens=49&min_tokens=1": "old",
    "min_score=0.5": "old",
    "max_score=0.5": "invented",
    "scene=orders": "old",
    "round=3": "slow",
    "tool_version=4": "refund",
    "min_tool_version=2": "refund",
    "catalog_version=9": "refund",
    f"trace_id={KEY}": "old",
    f"turn={TURN}": "slow",
    "until=2024-03-01": "old",
    "until=2024-03-01T09:30": "",
    "since=2024-03-01T09:30Z&until=2024-03-02": "old",
    "since=2024-03-01T17:30:01+08:00&until=2024-03-02": "",
    "last=24h": "invented slow refund refused declined",
}


@pytest.fixture
def history():
    ada, grace, card = user("ada"), user("grace"), {"title": "A card"}
    store_call(
        "old",
        id=KEY,
        created_at=MARCH,
        arguments={"city": "杭州"},
        result="One parcel.",
        result_truncated=True,
        scene="orders",
        gate={"passed": [], "origins": {"user": "server"}, "cached": str(uuid.uuid4())},
        attempts=1,
        execution_ms=20,
        token_cost=49,
        choice_score=0.9,
    )
    invented = [{"path": ["id"], "value": "ORD-77"}]
    store_call(
        "invented",
        code="UNGROUNDED_IDENTIFIER",
        state="blocked",
        arguments={"id": "ORD-77"},
        gate={"passed": [], "failed": "has_provenance", "ungrounded": invented, "missed": True},
        choice_score=0.2,
    )
    slow = {"attempts": 3, "execution_ms": 1500, "token_cost": 50, "round": 3, "turn_id": TURN}
    store_call("slow", customer="bo", code="TIMEOUT", exception="…", seen_effect="http", **slow)
    store_call(
        "refund",
        arguments={"share": "50%"},
        gate={"passed": [], "origins": {"id": f"customer:{uuid.uuid4()}"}},
        card=card,
        permission="admin",
        tool_version=4,
        catalog_version=9,
        decided_by=ada,
        approved_by=grace,
        proposed_by=user("omar"),
    )
    rejected = {"code": "REJECTED", "state": "rejected", "card": card, "decided_by": ada}
    store_call("refused", **rejected)
    store_call("declined", approved_by=grace, **rejected)


@pytest.mark.parametrize("reach", [1, 100])
def test_each_filter_finds_its_calls_and_no_others(history, admin_browser, monkeypatch, reach):
    monkeypatch.setattr(search, "REACH", reach)

    def found(query):
        traces = admin_browser.get(f"/api/v1/calls/?{query}").json()["results"]
        return " ".join(trace["tool_name"] for trace in reversed(traces))

    assert {query: found(query) for query in FINDS} == FINDS


def test_the_page_has_a_control_for_every_filter_and_shows_each_in_force(history, admin_browser):
    page = admin_browser.get("/console/traces/").text
    assert [name for name in CallFilter(QueryDict()).fields if f'name="{name}"' not in page] == []

    for query, names in FINDS.items():
        shown = admin_browser.get(f"/console/traces/?{query}").context
        assert [row["call"].tool_name for row in reversed(shown["rows"])] == names.split()
        assert len(shown["chips"]) == len(QueryDict(query))


@pytest.mark.parametrize("reach", [2, 7, 100])
def test_paging_passes_each_call_once_though_many_share_a_time(admin_browser, monkeypatch, reach):
    monkeypatch.setattr(search, "REACH", reach)
    made = [store_call(created_at=MARCH.replace(minute=n // 5), round=n % 2) for n in range(30)]
    seen, after = [], ""

    while after is not None:
        page = admin_browser.get(f"/api/v1/calls/?round=1&limit=4&after={after}").json()
        seen += [trace["id"] for trace in page["results"]]
        after = page["next"]
        store_call(round=1)  # A new call does not shift the pages.

    wanted = sorted(((c.created_at, str(c.id)) for c in made if c.round), reverse=True)
    assert seen == [key for _at, key in wanted]


def test_a_page_looks_only_so_far_back_and_says_where_to_go_on(admin_browser, monkeypatch):
    monkeypatch.setattr(search, "REACH", 3)
    needle = store_call(arguments={"id": "needle"}, created_at=MARCH)
    for _ in range(6):
        store_call()

    first = admin_browser.get("/console/traces/?input_args=needle")
    second = admin_browser.get(f"/console/traces/?input_args=needle&after={first.context['next']}")

    assert first.context["rows"] == []
    assert "No call matches" not in first.text
    assert [row["call"] for row in second.context["rows"]] == [needle]


def test_slowest_first(history, admin_browser):
    store_call("middling", execution_ms=300)

    rows = admin_browser.get("/console/traces/?order=slowest").context["rows"]

    assert [row["call"].tool_name for row in rows] == ["slow", "middling", "old"]


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        ("tool=get_order", "no filter called “tool”"),
        ("state=broken", "“broken” is not one of"),
        ("is_valid=perhaps", "true or false"),
        ("min_ms=nan", "Enter a number"),
        ("round=99999999999", "less than or equal to"),
        ("input_args=a%00", "Null characters"),
        ("error_code=a%00", "Null characters"),
        ("conversation=7", "valid UUID"),
        ("since=yesterday", "Give a time"),
        ("until=9999-12-31", "Give a time"),
        ("since=0001-01-01T00:00%2B14:00", "Give a time"),
        ("since=2024-05-01&until=2024-04-01", "ends before it begins"),
        ("after=later", "previous page"),
    ],
)
def test_a_bad_filter_is_named_and_finds_nothing(admin_browser, query, complaint):
    api = admin_browser.get(f"/api/v1/calls/?{query}")
    page = admin_browser.get(f"/console/traces/?{query}")
    file = admin_browser.get(f"/console/traces/export/csv/?{query}")

    assert (api.status_code, page.status_code, file.status_code) == (400, 400, 400)
    assert complaint in api.json()["message"]
    assert complaint in page.text


def test_a_forms_empty_fields_are_left_out_of_the_address(admin_browser):
    response = admin_browser.get("/console/traces/?tool_name=a+b&scene=&state=failed&order=")

    assert response["Location"] == "/console/traces/?tool_name=a%20b&state=failed"


def test_the_list_takes_as_many_queries_for_many_calls_as_for_one(admin_browser):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            admin_browser.get("/console/traces/")
        return len(captured)

    store_call()
    queries()
    for_one = queries()
    for number in range(20):
        store_call(customer=f"c{number}", approved_by=user(f"a{number}"))

    assert queries() == for_one
