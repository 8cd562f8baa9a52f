import pytest
from playwright.sync_api import expect

from tests.browser.widget import Widget


@pytest.mark.only("embedded")
def test_the_sample_customer_cancels_an_order_from_the_storefront(new_site, model, visit):
    widget = Widget(visit(new_site(command="demo")).page, "/demo/shop/")
    shop = widget.outer
    order = shop.locator("#orders li").first
    number = order.locator("strong").inner_text()
    model.will_call("cancel_order", order_id=number)
    model.will_say("It is cancelled.")

    shop.get_by_role("button", name="Ask the assistant").click()
    widget.button(f"Cancel order {number}").click()
    widget.button("Confirm").click()

    widget.sees_reply("It is cancelled.")
    expect(order).to_contain_text("Cancelled")
    with shop.expect_navigation():
        shop.get_by_role("button", name="Sign out").press("Enter")
    expect(widget.page.get_by_text("Please sign in to chat with us.")).to_be_visible()
