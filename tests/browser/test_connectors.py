"""An admin goes from a file, and from a blank form, to tools."""

import pytest
from playwright.sync_api import expect

from tests.support.shop_service import ASSERTION_SECRET, ShopService

pytestmark = pytest.mark.only("embedded")


def test_pick_operations_then_make_and_test_a_tool(new_site, visit, tmp_path):
    site = new_site()
    page = (tab := visit(site).signs_in(site.person("admin"), "/console/import/")).page
    with ShopService() as shop:
        page.get_by_label("File").set_input_files(shop.describe(tmp_path))
        page.get_by_label("Base URL").fill(shop.url)
        tab.button("Preview").click()
        page.get_by_role("searchbox", name="Filter").fill("get /orders")
        page.get_by_label("All that are shown").check()
        expect(page.locator("#pick-count")).to_have_text("2")
        tab.button("Import as drafts").click()
        page.wait_for_url("**/console/review/")

        page.goto("/console/connections/shop/")
        expect(page.locator("tbody a")).to_have_text(["listOrders", "getOrder"])
        page.get_by_label("Send a signed assertion").check()
        page.get_by_label("Signing secret").fill(ASSERTION_SECRET)
        tab.button("Save").click()

        page.get_by_role("link", name="New HTTP tool").click()
        page.get_by_label("What it does").select_option(label="Only reads: runs at once")
        page.get_by_label("Path", exact=True).fill("/orders/{id}")
        tab.button("Add a parameter").click()
        page.keyboard.type("number")
        page.get_by_label("Sent as").fill("id")
        page.get_by_label("Fields to keep").fill("item")
        page.get_by_label("Arguments").fill('{"number": "B-2002"}')
        page.get_by_label("As the customer").fill("bob")
        tab.button("Test").click()

        expect(page.locator("#trial pre").last).to_have_text('{ "item": "Lamp" }')
