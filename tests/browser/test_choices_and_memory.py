import pytest
from playwright.sync_api import expect

from tests.support.replies import Reply

pytestmark = pytest.mark.only("embedded")


def test_a_customer_picks_a_scene_and_deletes_a_memory_that_staff_had_seen(visit, new_site, model):
    site = new_site(HANDRAIL_TOOLS="wide_shop")
    model.otherwise = lambda request: Reply("Very well.")
    tab = visit(site).signs_in(site.person())

    tab.says("I want to book a stay")
    tab.button("Hotels").click()
    tab.sees_reply("Very well.")
    expect(tab.button("Cabins")).to_have_count(0)
    assert "You handle hotels." in model.prompt()

    model.will_call("remember", text="Travels with a <b>dog</b>.")
    model.will_say("Noted.")
    tab.says("Remember that I need a ground floor.")
    tab.sees_reply("Noted.")
    desk = visit(site).signs_in(site.person("operator"), f"/staff/inbox/{tab.conversation_id}/")
    expect(desk.page.locator("#brief-memory li")).to_contain_text(["Inference", "Fact"])

    tab.button("Memory").click()
    items = tab.page.locator("#memories li")
    expect(items).to_contain_text(["Travels with a <b>dog</b>.", "I need a ground floor."])
    tab.button("Forget", items.first).click()
    expect(items).to_have_count(1)
    tab.button("Forget everything").click()
    expect(tab.page.get_by_text("Nothing is remembered.")).to_be_visible()
