"""The widget on another site, in a browser that has no cookies for it."""

import uuid
from contextlib import ExitStack

import pytest
from playwright.sync_api import Error, expect

from tests.browser.tab import PHONE
from tests.browser.widget import Widget
from tests.support.host_site import HostSite
from tests.support.people import Person
from tests.support.site import wait_until

pytestmark = pytest.mark.only("embedded")


@pytest.fixture
def new_host(site, admin):
    with ExitStack() as stack:

        def new_host(hostname="localhost", **choices):
            host = stack.enter_context(HostSite(hostname)).is_added_to(site, admin, **choices)
            host.customer = uuid.uuid4().hex
            return host

        yield new_host


@pytest.fixture
def host(new_host):
    return new_host()


@pytest.fixture
def browse(visit, site):
    return lambda host, **options: Widget(visit(site, **options).page, host.url)


def chats(widget, model, text="My private question", reply="Your private answer"):
    model.will_say(reply)
    widget.says(text)
    widget.sees_reply(reply)
    return widget


def status_of(site, secret):
    person = Person(site.url, "", secret)
    with person.api:
        return person.api.get("conversations/").status_code


def cancellations(site, host):
    return [entry for entry in site.ledger() if entry["user"].endswith(host.customer)]


def proposes_cancelling(widget, model):
    model.will_call("cancel_order", order_id="ORD-1001")
    model.will_say("It is cancelled.")
    widget.says("Cancel ORD-1001")
    expect(widget.button("Confirm")).to_be_visible()


def test_a_customer_chats_with_neither_cookies_nor_storage(model, host, browse):
    widget = chats(browse(host).opens(), model)
    with pytest.raises(Error, match="Access is denied"):
        widget.stored()

    widget.page.get_by_role("link", name="New conversation").click()
    expect(widget.page.get_by_text("How can we help?")).to_be_visible()
    widget.button("Conversations").click()
    widget.page.get_by_role("link", name="My private question").click()
    widget.sees_reply("Your private answer")
    widget.outer.reload()
    widget.sees_reply("Your private answer")

    assert widget.outer.context.cookies() == []


def test_the_host_page_cannot_confirm(site, model, host, browse):
    widget = browse(host).opens()
    proposes_cancelling(widget, model)
    card, page, confirm = widget.card(), widget.outer, widget.button("Confirm")

    reached = page.evaluate(
        """async ([home, key, card]) => {
          const { shadowRoot } = document.querySelector("handrail-widget");
          const frame = shadowRoot.querySelector("iframe");
          for (const type of ["approve", "confirm", "decision", "click"]) {
            frame.contentWindow.postMessage({ type, id: card, decision: "approve" }, "*");
          }
          const token = await (await fetch("/handrail-token")).text();
          const post = (path, body, more) =>
            fetch(`${home}/api/v1/${path}`, { method: "POST", body: JSON.stringify(body), ...more })
              .then((answer) => answer.text(), () => "blocked");
          const headers = { Authorization: `Bearer ${token}` };
          return [
            frame.contentDocument,
            await post(`widget/sites/${key}/session/`, { token }),
            await post(`approvals/${card}/decision/`, { decision: "approve" }, { headers }),
          ];
        }""",
        [site.url, host.key, card["id"]],
    )
    assert reached == [None, "blocked", "blocked"]

    frame = page.locator("iframe")
    for disguise in ("opacity: 0.05", "scale: 0.5", "width: 200px", "translate: 0 -400px"):
        expect(confirm).to_be_enabled()
        frame.evaluate("(frame, style) => (frame.style = style)", disguise)
        expect(confirm).to_be_disabled()
        confirm.press("Enter")
        expect(widget.cards).to_contain_text("covered or out of view")
        frame.evaluate("(frame) => (frame.style = '')")
    expect(confirm).to_be_enabled()
    page.evaluate(
        """() => {
          const decoy = Object.assign(document.createElement("div"), { popover: "manual" });
          decoy.style = "width: 100vw; height: 100vh; pointer-events: none";
          document.body.appendChild(decoy).showPopover();
        }"""
    )
    expect(confirm).to_be_disabled()
    confirm.click(force=True)
    assert cancellations(site, host) == []

    page.evaluate("Handrail.close(); Handrail.open()")
    confirm.click()
    widget.sees_reply("It is cancelled.")
    assert len(cancellations(site, host)) == 1


def test_a_sites_own_styles_do_not_keep_its_customer_from_confirming(model, host, browse):
    host.tag += """<style>
      html { zoom: 0.9; filter: grayscale(1) }
      body { opacity: 0.9; filter: grayscale(1); transform: scale(0.9) }
      button, iframe { display: none } h1 { position: fixed; inset: 0; z-index: 2147483647 }
    </style>"""
    widget = browse(host, device_scale_factor=1.25).opens()
    proposes_cancelling(widget, model)

    expect(widget.button("Confirm")).to_be_enabled()
    widget.button("Confirm").press("Enter")  # Playwright aims a click wrongly on a zoomed page.

    widget.sees_reply("It is cancelled.")


def test_a_card_cannot_be_confirmed_as_it_appears(model, host, browse):
    widget = browse(host).opens()
    expect(widget.box).to_be_visible()
    widget.evaluate(
        """() => new MutationObserver(() => {
          const confirm = document.querySelector("[data-action=approve]");
          if (!confirm) return;
          window.shownAt ??= performance.now();
          if (!confirm.ariaDisabled) window.armedAt ??= performance.now();
        }).observe(document.body, { subtree: true, childList: true, attributes: true })"""
    )

    proposes_cancelling(widget, model)

    expect(widget.button("Confirm")).to_be_enabled()
    assert widget.evaluate("() => armedAt - shownAt") >= 500


def test_a_change_of_user_and_a_logout_leave_nothing_behind(site, model, new_host, browse):
    host = new_host(hostname="127.0.0.1")  # As with a subdomain, the frame has storage.
    widget = chats(browse(host).opens(), model)
    widget.box.fill("My private draft")
    other_tab = Widget(widget.outer.context.new_page(), host.url).opens()
    other_tab.sees_reply("Your private answer")
    secrets = [widget.secret(), other_tab.secret()]
    assert "My private draft" in widget.stored()

    host.customer = "somebody-else"
    widget.outer.evaluate("Handrail.identify()")

    for tab in (widget, other_tab):
        expect(tab.page.get_by_text("How can we help?")).to_be_visible()
        assert "private" not in tab.evaluate("(body) => body.outerHTML") + tab.stored()
        expect(tab.box).to_be_empty()
    secrets += [widget.secret(), other_tab.secret()]

    widget.outer.evaluate("Handrail.logout()")

    for tab in (widget, other_tab):
        expect(tab.page.get_by_text("Please sign in to chat with us.")).to_be_visible()
    wait_until(lambda: {status_of(site, secret) for secret in secrets} == {401})


def test_an_ended_session_is_renewed_unless_the_secret_was_revoked(site, model, host, browse):
    widget = chats(browse(host).opens(), model)

    with Person(site.url, "", first := widget.secret()).api as api:
        api.post("widget/logout/")
    chats(widget, model, "Still there?", "Still here.")
    assert widget.secret() != first

    host.has_its_secret_revoked()  # Nothing is being said, so only the socket's end can tell it.
    expect(widget.page.get_by_text("We could not sign you in")).to_be_visible()
    expect(widget.thread).to_have_count(0)


def test_a_fixed_token_lasts_one_session(site, model, host, browse):
    host.embeds(site, f'data-token="{host.token()}"')
    widget = chats(browse(host).opens(), model)

    with Person(site.url, "", widget.secret()).api as api:
        api.post("widget/logout/")

    expect(widget.page.get_by_text("Your chat session has ended.")).to_be_visible()


def test_an_unsigned_id_is_refused_and_an_unlisted_origin_gets_no_chat(site, host, browse):
    host.embeds(site, 'data-token="42"')
    widget = browse(host).opens()
    expect(widget.page.get_by_text("We could not sign you in")).to_be_visible()
    assert any("not a signed JSON Web Token" in line for line in widget.problems)

    with HostSite() as stranger:
        stranger.tag = host.tag
        widget = Widget(widget.outer, stranger.url)
        widget.outer.wait_for_event("console", lambda line: stranger.url in line.text)
        assert any("frame-ancestors" in line for line in widget.problems)
        expect(widget.launcher).to_have_count(0)


def test_a_visitor_is_known_again_until_somebody_signs_in(site, model, new_host, browse):
    host = new_host(allows_visitors="on")
    host.customer = None
    widget = chats(browse(host).opens(), model)
    widget.outer.reload()
    widget.sees_reply("Your private answer")
    secret = widget.secret()
    [visitor_pass] = widget.outer.evaluate("Object.values(localStorage)")
    assert (status_of(site, secret), status_of(site, visitor_pass)) == (200, 401)

    host.customer = "ada"
    widget.outer.reload()

    expect(widget.page.get_by_text("How can we help?")).to_be_visible()
    assert widget.outer.evaluate("localStorage.length") == 0
    wait_until(lambda: status_of(site, secret) == 401)


def test_staff_reply_shows_on_the_launcher_and_the_keyboard_reaches_it(site, host, browse, admin):
    widget = browse(host).opens()
    widget.button("Talk to a person").click()
    expect(widget.handoff).to_contain_text("Back to the assistant")
    path = f"conversations/{widget.page.locator('#chat').get_attribute('data-conversation')}"
    widget.box.press("Escape")
    expect(widget.launcher).to_be_focused()

    admin.api.post(f"{path}/claim/")
    admin.api.post(f"{path}/messages/", json={"text": "Hello from the team"})

    unread = "Chat with Host, Unread messages: 1"
    expect(widget.launcher).to_have_accessible_name(unread)
    widget.outer.reload()
    expect(widget.launcher).to_have_accessible_name(unread)
    widget.launcher.press("Enter")
    expect(widget.thread).to_contain_text("Hello from the team")
    expect(widget.box).to_be_focused()
    wait_until(lambda: widget.evaluate("() => !document.querySelector('[data-unread]')"))
    widget.button("Close the chat").click()
    expect(widget.launcher).to_have_accessible_name("Chat with Host")


def test_on_a_phone_it_fills_the_screen_in_the_sites_theme(site, model, new_host, browse):
    host = new_host(accent="#ffd400", scheme="dark", position="left")
    widget = browse(host, color_scheme="light", **PHONE)
    expect(widget.launcher).to_have_css("background-color", "rgb(255, 212, 0)")
    assert widget.launcher.bounding_box()["x"] == 20

    proposes_cancelling(widget.opens(), model)

    assert widget.outer.locator("iframe").bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}
    expect(widget.page.locator("body")).to_have_css("background-color", "rgb(19, 20, 24)")
    expect(widget.button("Confirm")).to_have_css("color", "rgb(0, 0, 0)")
    widget.button("Confirm").tap()
    widget.sees_reply("It is cancelled.")
