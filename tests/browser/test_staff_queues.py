import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.replies import Reply

pytestmark = pytest.mark.only("embedded")


@pytest.fixture
def confirms(model):
    """`confirms(person, tool, **arguments)` is a chat in which they have confirmed that call."""

    def confirms(person, tool, **arguments):
        model.will_call(tool, order_id="ORD-1042", **arguments)
        model.otherwise = lambda request: Reply("Noted.")
        chat = person.starts()
        person.approves(chat.says("It is about ORD-1042").until_card())
        chat.until_ended()
        return chat

    return confirms


def card_of(desk, chat):
    return desk.cards.filter(has=desk.page.locator(f"a[href*='{chat.id}']"))


def test_approving_and_rejecting(visit, site, admin, customer, confirms):
    desk = visit(site).signs_in(admin, "/staff/approvals/")
    good, bad = (confirms(customer, "refund_order", amount=amount) for amount in (250, 300))
    own = card_of(desk, confirms(admin, "refund_order", amount=5))
    expect(own).to_contain_text("Someone else must decide")
    expect(own.get_by_role("button")).to_have_count(0)

    desk.button("Approve", card_of(desk, good)).click()
    good.until("card", state="succeeded")
    expect(card_of(desk, good)).to_have_count(0)

    dialog = desk.page.get_by_role("dialog")
    desk.button("Reject", card_of(desk, bad)).click()
    desk.button("Reject", dialog).click()
    dialog.get_by_label("Reason").fill("It was used.")
    expect(card_of(desk, confirms(site.person(), "refund_order", amount=7))).to_be_attached()
    desk.button("Reject", dialog).click()
    assert bad.until("card", state="rejected")["receipt"].endswith("It was used.")
    assert [run["amount"] for run in site.ledger(customer)] == ["250"]

    desk.page.get_by_text("Settings", exact=True).click()
    desk.page.get_by_role("link", name="Audit log").click()
    expect(desk.page.get_by_role("row").nth(1)).to_contain_text(f"{admin.username} call.declined")


@pytest.mark.parametrize(("verdict", "state"), [("done", "succeeded"), ("not done", "failed")])
def test_settling_takes_a_second_step(visit, site, customer, confirms, verdict, state):
    chat, approver = confirms(customer, "flaky_post"), site.person("approver")
    desk = visit(site).signs_in(approver, "/staff/unknown/")
    [trace] = approver.traces(chat)
    expect(card_of(desk, chat)).to_contain_text(trace["idempotency_key"])

    desk.button(f"It was {verdict}", card_of(desk, chat)).click()
    assert approver.traces(chat)[0]["state"] == "unknown"
    desk.button(f"Record as {verdict}").click()

    expect(card_of(desk, chat)).to_have_count(0)
    assert approver.traces(chat)[0]["state"] == state


def test_who_may_open_each_page(visit, site, chat):
    staff = {"operator", "approver", "admin"}
    allowed = {
        "inbox/": staff,
        f"inbox/{chat.id}/": staff,
        "approvals/": {"approver", "admin"},
        "unknown/": {"approver", "admin"},
        "audit/": {"admin"},
        "partials/inbox/": staff,
        f"partials/inbox/{chat.id}/": staff,
        f"partials/inbox/{chat.id}/tools/": {"operator", "admin"},
        f"partials/inbox/{chat.id}/operators/": {"operator", "admin"},
        "partials/approvals/": {"approver", "admin"},
        "partials/unknown/": {"approver", "admin"},
    }
    for role in ("customer", *staff):
        page = visit(site).signs_in(chat.person if role == "customer" else site.person(role)).page
        for path, roles in allowed.items():
            status = page.request.get(f"/staff/{path}").status
            assert status == (200 if role in roles else 403), (role, path)
    for path in allowed:
        status = httpx2.get(f"{site.url}/staff/{path}", verify=False).status_code
        assert status == (401 if path.startswith("partials") else 302), path
