import pytest

from tests.support.replies import Reply


@pytest.fixture
def approver(site):
    return site.person("approver")


@pytest.fixture
def refund(model, customer, chat):
    """A card that the customer has confirmed, and that waits for staff."""
    model.will_call("refund_order", order_id="ORD-1042", amount=250)
    model.otherwise = lambda request: Reply("Noted.")
    customer.approves(card := chat.says("Refund ORD-1042").until_card())
    chat.until_ended()
    return card


@pytest.fixture
def gift(model, chat):
    model.will_call("send_gift", order_id="ORD-1042", quantity=3)
    model.otherwise = lambda request: Reply("Noted.")
    return chat.says("Send gifts with ORD-1042").until_card()


def test_an_approver_runs_it_once_and_everyone_is_told(
    site, model, customer, approver, chat, refund
):
    assert chat.asks("any news?") == "done"
    assert refund["id"] in [call["id"] for call in approver.api.get("approvals/").json()["results"]]
    assert site.person("operator").approves(refund).status_code == 403
    assert approver.decides(refund, "approve", arguments={"amount": 1}).status_code == 400

    assert [approver.approves(refund).status_code for _ in range(2)] == [200, 409]

    assert chat.until("message", role="notice")["text"] == "Refund order. Done."
    assert [run["amount"] for run in site.ledger(customer)] == ["250"]
    assert approver.traces(chat)[0]["approved_by"] == approver.username
    chat.asks("And now?")
    assert "is now succeeded" in model.prompt()


def test_a_rejection_carries_its_reason(site, model, customer, approver, chat, refund):
    approver.decides(refund, "reject", reason="It was used.")

    assert chat.until("card", state="rejected")["receipt"] == "Our team declined this: It was used."
    chat.asks("Why?")
    assert "It was used." in model.prompt()
    assert site.ledger(customer) == []


def test_neither_the_requester_nor_the_proposer_can_approve(site, model, admin, customer, chat):
    model.will_call("refund_order", order_id="ORD-1042", amount=5)
    model.will_say("Noted.")
    admin.approves(own := (theirs := admin.starts()).says("Refund ORD-1042").until_card())
    theirs.until_ended()
    assert admin.approves(own).status_code == 409

    (desk := admin.opens(chat.id)).post("claim")
    desk.post("tools", tool="refund_order", arguments={"order_id": "ORD-1042", "amount": 5})
    customer.approves(proposed := chat.until_card())
    assert admin.approves(proposed).status_code == 403
    assert site.ledger(admin) == site.ledger(customer) == []
    assert site.person("admin").approves(proposed).status_code == 200


def test_a_handoff_leaves_a_waiting_approval_alone(approver, chat, refund):
    chat.post("handoff")

    assert approver.approves(refund).status_code == 200
    chat.until("card", state="succeeded")


def test_staff_approval_has_its_own_expiry(new_site, model):
    site = new_site(HANDRAIL_APPROVAL_TTL="0.5")
    chat, approver = (customer := site.person()).starts(), site.person("approver")
    model.will_call("refund_order", order_id="ORD-1042", amount=250)
    model.will_say("Noted.")
    customer.approves(card := chat.says("Refund ORD-1042").until_card())

    chat.until("card", state="expired")
    assert approver.approves(card).status_code == 409


@pytest.mark.parametrize("one", [1, "1"])
def test_what_the_customer_edits_and_confirms_is_what_runs(site, model, customer, chat, gift, one):
    assert [field["editable"] for field in gift["fields"]] == [False, True, True]

    assert customer.decides(gift, "approve", arguments={"quantity": one}).status_code == 200

    chat.until_ended()
    assert [run["quantity"] for run in site.ledger(customer)] == [1]
    assert chat.card(gift)["details"] == [{"label": "Total", "value": "$10"}]
    assert model.results()[0].endswith('changed these arguments: {"quantity":1}')
    model.will_call("send_gift", order_id="ORD-1042", quantity=3)
    assert chat.says("Again").until_card()["id"] != gift["id"]


@pytest.mark.parametrize(
    "edit",
    [{"order_id": "ORD-1"}, {"tool": "buy"}, {"quantity": 0}, {"quantity": "x"}, {"quantity": 13}],
)
def test_a_refused_edit_leaves_the_card_as_it_was(site, customer, chat, gift, edit):
    assert customer.decides(gift, "approve", arguments=edit).status_code == 400

    assert customer.approves(gift).status_code == 200
    chat.until_ended()
    assert [run["quantity"] for run in site.ledger(customer)] == [3]


def test_an_edit_can_be_seen_first_and_can_raise_the_level(site, customer, chat, gift):
    customer.decides(gift, "edit", arguments={"quantity": 21})
    shown = chat.until_card()
    assert shown["note"].startswith("That is a large gift.")

    stale = customer.decides(gift, "approve", revision=gift["revision"])
    assert (stale.status_code, stale.json()["code"]) == (409, "card_changed")
    approved = customer.decides(gift, "approve", revision=shown["revision"])
    assert approved.json()["state"] == "awaiting_staff"
    chat.until_ended()
    assert site.ledger(customer) == []


def test_an_edit_that_a_hook_changes_is_shown_before_it_runs(new_site, model):
    site = new_site(HANDRAIL_TOOLS="guarded_shop,house_rules")
    chat = (customer := site.person()).starts()
    model.will_call("send_gift", order_id="ORD-1042", quantity=3)
    card = chat.says("Send gifts with ORD-1042").until_card()

    refused = customer.decides(card, "approve", arguments={"quantity": 19})

    assert (refused.status_code, site.ledger()) == (409, [])
    assert chat.until_card()["fields"][1]["value"] == "5"


def test_an_operators_card_keeps_the_rules_after_a_hand_back(model, admin, customer, chat):
    model.otherwise = lambda request: Reply("Noted.")
    (desk := admin.opens(chat.id)).post("claim")
    desk.post("tools", tool="price_points", arguments={"points": 5000})
    card = chat.until_card()
    desk.post("release")

    chat.says("yes").until("message", text="yes")
    assert "Confirm" in chat.until("message", role="notice")["text"]
    assert chat.asks("make it store credit") == "done"
    assert chat.card(card)["state"] == "cancelled"

    customer.api.post(f"approvals/{card['id']}/again/")
    customer.approves(again := chat.until_card())
    chat.until_ended()
    assert admin.approves(again).status_code == 403
