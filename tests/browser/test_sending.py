import threading

import pytest
from playwright.sync_api import expect

from tests.support.replies import Raw, chunk

pytestmark = pytest.mark.only("embedded")


@pytest.fixture
def hold():
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def started(tab, model):
    model.will_say("Hi.")
    tab.says("Hello")
    tab.sees_reply("Hi.")
    return tab


def test_a_suggestion_starts_a_conversation_in_the_browsers_zone(visit, site, customer, model):
    model.will_say("Hi.")
    tab = visit(site, timezone_id="Asia/Tokyo").signs_in(customer)
    tab.button("Hello").click()

    tab.sees_reply("Hi.")
    assert "Asia/Tokyo" in model.prompt()


def test_a_conversation_starts_even_if_the_time_zone_is_refused(tab, model):
    model.will_say("Hi.")
    tab.page.evaluate(
        "() => { Intl.DateTimeFormat.prototype.resolvedOptions = () => ({timeZone: 'Mars/Base'}) }"
    )
    tab.says("Hello")

    tab.sees_reply("Hi.")
    assert "time zone is UTC" in model.prompt()


def test_a_reply_streams_and_is_announced_only_when_finished(tab, model, hold):
    first, second = threading.Event(), threading.Event()
    parts = [first, chunk({"content": "😀😀 one"}), second, chunk({"content": " two"}), hold]
    model.will(Raw([*parts, chunk({}, "stop")]))
    thinking, announcer = tab.page.locator("#thinking"), tab.page.locator("#announcer")
    tab.says("Count")
    expect(thinking).to_be_visible()

    first.set()
    expect(tab.replies).to_have_text("😀😀 one")
    expect(thinking).to_be_hidden()
    second.set()
    expect(tab.replies).to_have_text("😀😀 one two")
    expect(announcer).to_be_empty()

    hold.set()
    expect(announcer).to_contain_text("😀😀 one two")
    expect(tab.replies).to_have_count(1)


def test_stop_keeps_the_text_so_far(tab, model, hold):
    model.will_say("Once upon a time", hold=hold)
    tab.says("Tell a story")
    expect(tab.replies).to_have_text("Once upon a time")

    tab.button("Stop").click()

    expect(tab.thread).to_contain_text("Stopped")
    expect(tab.replies).to_have_text(["Once upon a time"])
    expect(tab.button("Stop")).to_be_hidden()


def test_two_tabs_stay_in_step(started, model):
    other = started.duplicate()
    model.will_call("cancel_order", order_id="ORD-1001")
    model.will_say("It is cancelled.")
    started.says("Cancel ORD-1001")
    other.button("Confirm").click()

    for tab in (started, other):
        tab.sees_reply("It is cancelled.")
        expect(tab.sent).to_have_text(["Hello", "Cancel ORD-1001"])

    model.will_say("Hi again.")
    other.page.get_by_role("link", name="New conversation").click()
    other.page.wait_for_load_state()
    other.says("Another matter")
    other.sees_reply("Hi again.")
    expect(started.conversations).to_have_text(["Another matter", "Hello"])


def test_a_restart_loses_nothing_and_repeats_nothing(visit, new_site, model):
    site = new_site()
    tab = visit(site).signs_in(site.person())
    model.will_say("Hi.")
    tab.says("Hello")
    tab.sees_reply("Hi.")

    site.web.kill()
    tab.says("Still there?")
    expect(tab.page.get_by_text("Reconnecting")).to_be_visible()
    expect(tab.pending.get_by_text("Not sent yet")).to_be_visible()
    model.will_say("Back again.")
    site.web.start()

    expect(tab.replies).to_have_text(["Hi.", "Back again."])
    expect(tab.sent).to_have_text(["Hello", "Still there?"])
    expect(tab.pending).to_have_count(0)
    expect(tab.page.get_by_text("Reconnecting")).to_be_hidden()


def test_a_retry_carries_the_same_id(started, model):
    model.will_say("Yes.")
    ids = []

    def fail_once(route):
        ids.append(route.request.post_data_json["client_id"])
        route.abort() if len(ids) == 1 else route.continue_()

    started.page.route("**/messages/", fail_once)
    started.says("Again")

    started.sees_reply("Yes.")
    assert len(ids) == 2 and ids[0] == ids[1]


def test_unsent_messages_and_the_draft_survive_a_reload(started, model):
    started.page.route("**/messages/", lambda route: route.abort())
    started.says("Held up")
    expect(started.pending.get_by_text("Not sent yet")).to_be_visible()
    started.box.fill("Half a thou")
    started.page.reload()
    expect(started.box).to_have_value("Half a thou")

    model.will_say("Got it.")
    started.page.unroute("**/messages/")
    started.sees_reply("Got it.")
    expect(started.sent).to_have_text(["Hello", "Held up"])


def test_a_refused_message_goes_back_in_the_box(tab):
    tab.says("x" * 20_001)

    expect(tab.page.get_by_role("alert")).to_contain_text("the limit is 20000")
    expect(tab.box).to_have_value("x" * 20_001)
    expect(tab.pending).to_have_count(0)


def test_a_message_typed_after_the_session_ended_is_sent_on_signing_in(started, customer, model):
    started.page.context.clear_cookies(name="sessionid")
    started.says("Still me")
    started.page.get_by_role("link", name="Sign in again").click()
    model.will_say("Welcome back.")
    started.submits_password(customer.username, customer.password)

    started.sees_reply("Welcome back.")
    expect(started.sent).to_have_text(["Hello", "Still me"])


def test_a_refused_handshake_says_that_the_session_ended(started):
    started.page.context.clear_cookies(name="sessionid")
    started.page.evaluate("dispatchEvent(new Event('online'))")

    expect(started.page.get_by_text("You have been signed out.")).to_be_visible()


@pytest.mark.parametrize("key", [{"isComposing": True}, {"keyCode": 229}, {"shiftKey": True}])
def test_enter_that_accepts_a_candidate_or_breaks_a_line_sends_nothing(started, model, key):
    model.will_say("好的")
    started.box.fill("你好")
    started.box.dispatch_event("keydown", {"key": "Enter", **key})
    started.box.press_sequentially("!")
    started.box.press("Enter")

    started.sees_reply("好的")
    expect(started.sent).to_have_text(["Hello", "你好!"])
