"""An admin who writes no code mends a tool, publishes it, tries it and rolls back."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.only("embedded")


@pytest.fixture(scope="module")
def own_site(start_site):
    with ExitStack() as stack:
        yield start_site(stack, HANDRAIL_TOOLS="ledger_shop")


@pytest.fixture
def site(own_site, model):
    yield own_site
    own_site.hang_up()


def described(model, customer, tool):
    """What the next model request says of the tool."""
    model.will_say("Hello.")
    customer.starts(scene="orders").says("Hello.").until_ended()
    [found] = [t["function"] for t in model.requests[-1]["tools"] if t["function"]["name"] == tool]
    return found["description"]


def test_an_edit_is_published_reaches_the_model_and_is_rolled_back(visit, site, model, admin):
    customer, wording = site.person(), "Show one order's status. Not for orders like AB-12345."
    tab = visit(site).signs_in(admin, "/console/tools/")
    page = tab.page
    page.get_by_role("searchbox").fill("look order")
    expect(page.locator("#found tbody tr")).to_have_count(1)
    page.get_by_role("link", name="get_order").click()
    expect(page.locator("[data-code=when_not_to_use_missing]")).to_be_visible()

    page.locator("#id_description").fill(wording)
    expect(page.locator("#definition")).to_contain_text(wording)
    expect(page.locator("[data-code=when_not_to_use_missing]")).to_have_count(0)
    expect(page.locator("[data-code=example_id]")).to_be_visible()
    tab.button("Edit as JSON").click()
    expect(page.get_by_label("JSON Schema")).to_be_visible()
    tab.button("Save and review").click()
    expect(page.locator("ins")).to_contain_text("AB-12345")
    assert described(model, customer, "get_order") == "Look up one order."

    tab.button("Publish").click()
    expect(page.get_by_text("Version 2 is live.")).to_be_visible()
    assert described(model, customer, "get_order") == wording

    page.get_by_role("link", name="Roll back to version 1").click()
    tab.button("Roll back").click()
    expect(page.get_by_text("Version 3 is live.")).to_be_visible()
    assert described(model, customer, "get_order") == "Look up one order."


def test_a_tool_is_tried_through_the_gate_its_card_and_the_worker(visit, site, admin):
    tab = visit(site).signs_in(admin, "/console/tools/cancel_order/try/")
    page, outcome = tab.page, tab.page.locator("#outcome")

    page.get_by_label("order_id").fill("7001")
    tab.button("Run").click()
    expect(outcome).to_contain_text("INVALID_ARGUMENTS")
    page.get_by_label("order_id").fill("ORD-7001")
    page.get_by_label("Treat these values as the model's").check()
    tab.button("Run").click()
    expect(outcome).to_contain_text("UNGROUNDED_IDENTIFIER")
    tab.button("Run").click()
    expect(tab.cards).to_contain_text("2 x Mug")
    page.wait_for_load_state()
    assert site.ledger(admin) == []

    tab.button("Confirm").click()

    expect(outcome).to_contain_text("Refunded $24.00 for ORD-7001.")
    assert [(e["tool"], e["order_id"]) for e in site.ledger(admin)] == [
        ("cancel_order", "ORD-7001")
    ]


def test_a_scene_is_made_by_ticking_its_tools(visit, site, admin):
    tab = visit(site).signs_in(admin, "/console/scenes/edit/")
    page = tab.page
    page.get_by_label("Name", exact=True).fill("refunds")
    page.get_by_label("Find a tool").fill("delivered")
    page.get_by_role("checkbox").check()

    tab.button("Save draft").click()

    expect(page.get_by_role("heading", name="refunds")).to_be_visible()
    expect(page.locator(".picks label:has(:checked) code")).to_have_text(["refund_order"])
