import pytest
from playwright.sync_api import expect

from tests.browser.tab import PHONE
from tests.support.replies import failure

pytestmark = pytest.mark.only("embedded")

_SET_HIDDEN = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture
def operator(site):
    return site.person("operator")


def claimed(operator, conversation_id):
    desk = operator.opens(conversation_id)
    assert desk.post("claim").status_code == 200
    return desk


def test_a_phone_asks_for_a_person_before_any_message_and_goes_back(visit, new_site, model):
    site = new_site()
    tab = visit(site, **PHONE).signs_in(site.person())
    expect(tab.button("Talk to a person")).to_be_in_viewport(ratio=1)

    tab.button("Talk to a person").tap()
    expect(tab.handoff).to_contain_text("Nobody is in right now.", use_inner_text=True)
    tab.says("My lamp flickers")
    expect(tab.sent).to_have_count(1)
    tab.page.reload()
    assert model.requests == []

    model.will_say("Try another bulb.")
    tab.button("Back to the assistant").tap()
    tab.sees_reply("Try another bulb.")
    expect(tab.handoff).to_be_hidden()
    expect(tab.button("Talk to a person")).to_be_visible()


def test_a_model_that_is_down_leads_to_the_queue(tab, model):
    model.otherwise = lambda request: failure(500)

    tab.says("Where is my order?")

    expect(tab.thread).to_contain_text("The assistant's model is not responding.")
    expect(tab.button("Back to the assistant")).to_be_visible()
    expect(tab.button("Stop")).to_be_hidden()


def test_an_operator_joins_replies_proposes_and_hands_back(tab, site, customer, chat, operator):
    claimed(operator, chat.id)  # Being at work elsewhere is what makes the site staffed.
    tab.button("Talk to a person").click()
    expect(tab.handoff).to_contain_text("Waiting for our team.", use_inner_text=True)

    desk = claimed(operator, tab.conversation_id)
    expect(tab.handoff).to_contain_text("You are talking to a person", use_inner_text=True)
    expect(tab.button("Back to the assistant")).to_be_hidden()
    desk.post("messages", text=(text := "**Hello** <img src=x onerror=alert(1)>"))
    expect(tab.thread.locator("[data-role=operator]")).to_have_text(
        f"A person from our team {text}"
    )
    desk.post("tools", tool="cancel_order", arguments={"order_id": "ORD-1001"})
    tab.button("Confirm").click()
    expect(tab.cards).to_contain_text("Refunded $24.00 for ORD-1001.")

    desk.post("release")
    expect(tab.button("Talk to a person")).to_be_visible()


def test_a_reply_is_unread_until_its_owner_is_looking(tab, customer, chat, operator):
    desk = claimed(operator, chat.id)
    badge = tab.page.locator("#conversations [data-unread]")
    desk.post("messages", text="Hello")
    tab.page.reload()
    expect(badge).to_have_text("1 new")
    badge.click()
    expect(tab.thread).to_contain_text("Hello")
    expect(badge).to_have_count(0)

    tab.page.evaluate(_SET_HIDDEN, True)
    desk.post("messages", text="Are you there?")
    expect(badge).to_have_text("1 new")
    tab.page.evaluate(_SET_HIDDEN, False)
    expect(badge).to_have_count(0)

    with tab.page.expect_response("**/read/"):
        desk.post("messages", text="Good.")
    assert customer.api.get(f"conversations/{chat.id}/").json()["unread"] == 0


def test_only_staff_have_a_link_to_the_inbox(tab, visit, site, operator):
    expect(tab.page.get_by_role("link", name="Staff inbox")).to_have_count(0)
    link = visit(site).signs_in(operator).page.get_by_role("link", name="Staff inbox")
    expect(link).to_have_attribute("href", "/staff/inbox/")
