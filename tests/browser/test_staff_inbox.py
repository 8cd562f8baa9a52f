import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.only("embedded")

HOSTILE = '<img src="/leak" onerror="window.ran = true"> ![x](/leak) was $30, now $25'
_LOOK_AWAY_AND_LIST_NOTICES = """() => {
  document.hasFocus = () => false;
  window.notices = [];
  window.Notification = function (title) { notices.push(title) };
  Notification.requestPermission = async () => "granted";
}"""


@pytest.fixture
def operator(site):
    return site.person("operator")


@pytest.fixture
def desk(visit, site, operator, chat):
    """The operator's tab, on a conversation that they have claimed."""
    chat.post("handoff")
    assert operator.opens(chat.id).post("claim").status_code == 200
    return visit(site).signs_in(operator, f"/staff/inbox/{chat.id}/?queue=mine")


def test_a_failing_tool_goes_to_an_operator_and_back(visit, site, model, operator, customer, tab):
    desk = visit(site).signs_in(operator, f"/staff/inbox/?search={customer.username}")
    expect(desk.page.get_by_text("Nothing matches")).to_be_visible()
    for variant in range(3):
        model.will_call("refuse", code="CONFLICT", variant=variant)
    tab.says("Where is my parcel?")

    desk.page.get_by_role("link", name="A tool kept failing").click()
    expect(desk.page.locator("#brief-failed")).to_contain_text("refuse ×3")
    desk.button("Claim").click()
    expect(desk.page.locator("#holder")).to_have_text("Yours")
    desk.says("I have found it.")
    expect(tab.thread).to_contain_text("I have found it.")
    expect(desk.thread.get_by_text("I have found it.")).to_have_count(1)

    desk.page.locator(".trace summary").first.click()
    desk.box.fill("Half a thought")
    tab.says("Thank you!")
    expect(desk.thread).to_contain_text("Thank you!")
    expect(desk.box).to_have_value("Half a thought")
    expect(desk.page.locator(".trace[open]")).to_have_count(1)
    desk.says("You are welcome.")
    expect(tab.thread).to_contain_text("You are welcome.")

    model.will_say("It comes on Friday.")
    desk.button("Hand back").click()
    desk.page.get_by_label("Note for the assistant").fill("Tell them the day.")
    desk.page.get_by_label("Let the assistant answer now").check()
    desk.button("Hand back", desk.page.get_by_role("dialog")).click()
    tab.sees_reply("It comes on Friday.")
    assert "Tell them the day." in model.prompt()


@pytest.mark.parametrize("ime", [{"isComposing": True}, {"keyCode": 229}])
def test_accepting_an_ime_candidate_sends_nothing(desk, chat, ime):
    desk.box.fill("にほん")
    desk.box.dispatch_event("keydown", {"key": "Enter", **ime})
    desk.says("日本")

    assert chat.until("message", role="operator")["text"] == "日本"


def test_markup_stays_text(visit, site, model, operator, chat):
    (site.folder / f"price-{chat.person.username}").write_text(HOSTILE)
    model.will_call("see_stock")
    model.will_call("get_quote")
    model.will_say(HOSTILE)
    chat.asks(HOSTILE)
    desk, requests = visit(site), []
    desk.page.on("request", lambda request: requests.append(request.url))
    desk.signs_in(operator, f"/staff/inbox/{chat.id}/?queue=all")
    desk.page.get_by_text("Private note").first.click()
    desk.says(HOSTILE)

    expect(desk.thread.locator("[data-readers=staff] .bubble")).to_have_text(HOSTILE)
    expect(desk.replies).to_contain_text("was $30, now $25")
    expect(desk.thread.locator(".trace").last).to_contain_text("<img src=")
    expect(desk.page.locator("main img, aside img")).to_have_count(0)
    assert [url for url in requests if "leak" in url] == []
    assert desk.page.evaluate("window.ran") is None


def test_working_by_keyboard(visit, site, operator, customer):
    first, second = customer.starts(), customer.starts()
    for chat in (first, second):
        chat.post("handoff")
    desk = visit(site).signs_in(operator, "/staff/inbox/")
    page, keys = desk.page, desk.page.keyboard
    keys.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next conversation")
    keys.press("Escape")
    keys.press("/")
    keys.type(customer.username)
    with page.expect_response(lambda response: customer.username in response.url):
        keys.press("Enter")
    expect(page.locator(".row")).to_have_count(2)
    keys.press("Escape")
    for key, chat in (("j", first), ("j", second), ("k", first)):
        with page.expect_navigation(url=f"**/{chat.id}/*"):
            keys.press(key)

    keys.press("c")
    expect(desk.box).to_be_focused()
    keys.press("Escape")
    keys.press("n")
    keys.type("secret")
    keys.press("Escape")
    keys.press("r")
    keys.type("hello\n")
    assert first.until("message", role="operator")["text"] == "hello"
    keys.press("Escape")
    keys.press("n")
    expect(desk.box).to_have_value("secret")
    keys.press("Escape")
    expect(desk.button("Resolve")).to_be_visible()
    keys.press("e")
    keys.press("Enter")
    first.until("mode", mode="assistant")


def test_a_lost_race_says_who_has_it_and_keeps_the_reply(visit, site, operator, chat):
    chat.post("handoff")
    desk, rival = visit(site), site.person("operator")
    desk.page.route_web_socket("**/ws/inbox/", lambda socket: None)
    desk.signs_in(operator, f"/staff/inbox/{chat.id}/")
    rival.opens(chat.id).post("claim")

    desk.button("Claim").click()
    expect(desk.page.locator("#holder")).to_have_text(f"{rival.username} has this conversation")
    desk.says("Let me help.")
    expect(desk.page.locator("#problem")).to_contain_text("Another operator")
    expect(desk.box).to_have_value("Let me help.")


def test_a_private_read_a_proposed_write_and_a_return_to_the_queue(desk, chat):
    dialog = desk.page.get_by_role("dialog")
    desk.button("Tools").click()
    dialog.get_by_label("Tool", exact=True).select_option("get_order")
    dialog.get_by_role("textbox").fill("ORD-1042")
    desk.button("Run privately").click()
    expect(desk.thread.get_by_text('"status": "processing"')).to_be_visible()

    desk.button("Tools").click()
    dialog.get_by_label("Tool", exact=True).select_option("send_gift")
    dialog.get_by_role("textbox", name="Order").fill("ORD-1042")
    dialog.get_by_role("spinbutton").fill("3")
    desk.button("Propose to the customer").click()
    assert chat.until_card()["details"] == [{"label": "Total", "value": "$30"}]
    expect(desk.cards).to_contain_text("Waiting for the customer")
    assert "processing" not in str(chat.stored_events())

    desk.button("Reassign").click()
    desk.button("Reassign", dialog).click()
    chat.until("mode", mode="waiting")


def test_a_message_elsewhere_sounds_and_is_unread_until_opened(desk, chat):
    page = desk.page
    page.add_init_script("OscillatorNode.prototype.stop = () => { document.body.id = 'rang' }")
    unread = page.locator("[data-count=unread]")
    expect(unread).to_be_empty()
    with page.expect_response("**/partials/inbox/?*"):
        page.goto("/staff/inbox/?queue=mine")
    page.evaluate(_LOOK_AWAY_AND_LIST_NOTICES)
    page.keyboard.press("?")
    page.get_by_label("Show a browser notice").check()
    page.keyboard.press("Escape")

    chat.says("Are you there?")
    expect(unread).to_have_text("1")
    expect(page.locator("#rang")).to_be_attached()
    assert page.evaluate("notices") == ["New message in one of your conversations"]
    page.locator(".row").click()
    expect(desk.thread).to_contain_text("Are you there?")
    expect(unread).to_be_empty()


def test_a_dropped_socket_catches_up_and_a_reply_whose_answer_was_lost_goes_once(desk, chat):
    page, sockets = desk.page, []

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    def drop_the_first(socket):
        if sockets:
            socket.connect_to_server()
        sockets.append(socket)

    page.route_web_socket("**/ws/inbox/", drop_the_first)
    page.reload()
    page.route("**/messages/", lose_the_answer, times=1)
    with page.expect_response("**/messages/"):
        desk.says("Only once.")
    chat.says("Still there?").until("message", role="user")
    sockets[0].close()

    expect(desk.thread).to_contain_text("Still there?")
    expect(desk.thread.get_by_text("Only once.")).to_have_count(1)
