"""What the demo starts without, made as a person would, so that its pages can be reached."""

from pathlib import Path

from tests.browser.tab import Tab
from tests.support.model import ScriptedModel
from tests.support.shop_service import ShopService


def propose_a_card(customer: Tab, model: ScriptedModel) -> None:
    model.will_call("cancel_order", order_id="ORD-1005")
    customer.says("Cancel order ORD-1005")
    customer.button("Confirm").wait_for()


def import_tools(admin: Tab, folder: Path) -> None:
    admin.page.goto("/console/import/")
    with ShopService() as shop:
        admin.page.get_by_label("File").set_input_files(shop.describe(folder))
        admin.page.get_by_label("Base URL").fill(shop.url)
    admin.button("Preview").click()
    admin.page.get_by_role("searchbox", name="Filter").fill("get /orders")
    admin.page.get_by_label("All that are shown").check()
    admin.button("Import as drafts").click()
    admin.page.wait_for_url("**/console/review/")


def run_evals(admin: Tab) -> None:
    admin.page.goto("/console/evals/runs/new/")
    admin.page.locator(".page .button.primary").click()
    admin.page.locator("#run tbody a").first.wait_for()
