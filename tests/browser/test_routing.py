import pytest
from playwright.sync_api import expect

from tests.support.replies import Reply

pytestmark = pytest.mark.only("embedded")


def test_teaching_the_router_by_hand_and_by_model(visit, new_site, model):
    site = new_site(HANDRAIL_TOOLS="ledger_shop")
    page = visit(site).signs_in(site.person("admin"), "/console/routing/").page

    page.get_by_label("Message", exact=True).fill("zebra crossing")
    expect(page.get_by_role("heading", name="No tool is needed")).to_be_visible()
    page.get_by_label("Should it have gone to another tool?").select_option("tool:get_order")
    page.get_by_role("button", name="Add as example", exact=True).click()
    expect(page.locator("#added")).to_contain_text("in the draft of get_order")
    page.get_by_role("combobox", name="Catalog").select_option("draft")
    expect(page.locator(".scores").last.get_by_role("link").first).to_have_text("get_order")
    expect(page.get_by_role("heading", name="Routed to")).to_be_visible()

    page.get_by_role("link", name="Examples").click()
    page.get_by_label("Search by name").fill("order")
    page.keyboard.press("Enter")
    page.wait_for_url("**?search=order")
    bare = page.get_by_text("No examples").count()
    model.otherwise = lambda request: Reply("First try\nSecond try\nThird try")
    page.get_by_role("button", name="Write for all").click()
    expect(page.get_by_text("Saved as a draft")).to_have_count(bare)
    assert len(model.requests) == bare > 1

    page.get_by_role("link", name="Confusions").click()
    expect(page.get_by_role("row", name="zebra crossing")).to_contain_text("Not offered")
