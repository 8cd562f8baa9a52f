import pytest
from playwright.sync_api import expect

from tests.support.replies import Reply, call

pytestmark = pytest.mark.only("embedded")

# A rare call, behind more calls than one step of a search looks at.
_BURY = """
from django.db import connection
from tools.models import ToolCall
call = ToolCall.objects.get(pk={id!r})
varied = {{"id": "lower(hex(randomblob(16)))", "message_position": "n", "arguments": "'[]'"}}
varied |= {{"arguments_text": "''", "created_at": "datetime(created_at, (n / 500) || ' seconds')"}}
columns = [field.column for field in ToolCall._meta.concrete_fields]
values = ", ".join(varied.get(column, f'"{{column}}"') for column in columns)
connection.cursor().execute(
    "WITH RECURSIVE many(n) AS (SELECT 1000 UNION SELECT n + 1 FROM many WHERE n < 23000) "
    f"INSERT INTO tools_toolcall ({{str(columns)[1:-1]}}) "
    f"SELECT {{values}} FROM many, tools_toolcall WHERE id = %s", [call.id.hex]
)
"""


def test_from_a_filter_to_the_step_that_went_wrong(visit, site, admin, chat, model):
    model.will(Reply(calls=[call("get_order", order_id="ORD-9999")]), Reply("Which order?"))
    chat.asks("Where is my parcel?")
    page = visit(site).signs_in(admin, "/console/traces/").page

    page.get_by_text("More filters").click()
    page.get_by_label("Customer", exact=True).fill(chat.person.username)
    page.get_by_label("Blocked because").select_option("has_provenance")
    page.get_by_role("button", name="Apply filters").click()
    page.wait_for_url(f"**/traces/?check=has_provenance&customer={chat.person.username}")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert download.value.path().read_text().count("ORD-9999") > 0

    page.get_by_role("link", name="Timeline").click()
    detail, current = page.locator("#step"), page.locator("[aria-current=step]")
    expect(detail).to_contain_text("No source: the model made it up")
    current.press("ArrowUp")
    expect(detail).to_contain_text("The request it got")
    expect(current).to_be_focused()
    page.reload()
    expect(detail).to_contain_text("The request it got")


def test_a_search_goes_on_by_itself_and_a_list_when_asked(visit, new_site, model):
    site = new_site()
    admin, chat = site.person("admin"), site.person().starts()
    model.will(Reply(calls=[call("get_order", order_id="ORD-1042")]), Reply("Soon."))
    chat.asks("ORD-1042?")
    site.run("shell", "--no-imports", "-c", _BURY.format(id=admin.traces(chat)[0]["id"]))
    page = visit(site).signs_in(admin, "/console/traces/").page
    rows = page.get_by_role("link", name="get_order")

    expect(rows).to_have_count(50)
    page.get_by_role("link", name="Show earlier calls").click()
    expect(rows).to_have_count(100)

    page.get_by_label("Arguments contain").fill("ord-1042")
    page.get_by_label("Arguments contain").press("Enter")
    expect(page.get_by_text("The search has reached the first call")).to_be_visible()
    expect(rows).to_have_count(1)
