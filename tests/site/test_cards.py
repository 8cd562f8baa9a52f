from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.replies import Reply, call


@pytest.fixture
def card(model, chat):
    model.will_call("cancel_order", order_id="ORD-1042")
    card = chat.says("Cancel ORD-1042").until_card()
    chat.until("turn", state="waiting")
    return card


def test_a_card_shows_what_will_run_and_becomes_a_receipt(site, model, customer, chat, card):
    assert card["title"] == "Cancel order ORD-1042"
    assert card["fields"] == [
        {"name": "order_id", "label": "Order number", "value": "ORD-1042", "editable": False},
        {"name": "reason", "label": "Reason", "value": "mistake", "editable": False},
    ]
    assert card["details"][1] == {"label": "Amount", "value": "$24.00"}
    assert card["effect"] == "The order will be cancelled and refunded."
    assert site.ledger(customer) == []

    model.will_say("It is cancelled.")
    assert customer.approves(card).status_code == 200

    assert chat.until_ended() == "done"
    assert chat.card(card)["state"] == "succeeded"
    assert chat.card(card)["receipt"] == "Refunded $24.00 for ORD-1042."
    [run] = site.ledger(customer)
    assert (run["order_id"], run["reason"], run["key"]) == ("ORD-1042", "mistake", card["id"])
    assert len(model.requests) == 2, "the model is not asked for the arguments again"


def test_twenty_approvals_at_once_run_the_tool_once(site, model, customer, chat, card):
    model.will_say("It is cancelled.")
    with ThreadPoolExecutor(20) as pool:
        statuses = [response.status_code for response in pool.map(customer.approves, [card] * 20)]

    assert sorted(statuses) == [200] + [409] * 19
    assert chat.until_ended() == "done"
    model.will_say("You are welcome.")
    chat.asks("thanks")
    assert len(site.ledger(customer)) == 1


def test_the_receipt_says_not_done_whatever_the_model_claims(site, model, customer, chat, card):
    model.will_say("Your order is cancelled!")
    assert customer.rejects(card).status_code == 200

    chat.until_ended()
    assert chat.card(card)["status"].startswith("Not done")
    assert model.results()[0]["error"]["code"] == "REJECTED"
    assert customer.approves(card).status_code == 409
    assert site.ledger(customer) == []


@pytest.mark.parametrize("word", ["yes", "Yes, please!", "确认"])
def test_a_typed_yes_runs_nothing_and_points_to_the_card(site, model, customer, chat, card, word):
    assert "Confirm" in chat.says(word).until("message", role="notice")["text"]
    assert (len(model.requests), site.ledger(customer)) == (1, [])

    model.will_say("It is cancelled.")
    assert customer.approves(card).status_code == 200
    assert chat.until_ended() == "done"
    assert model.requests[-1]["messages"][-1]["role"] == "tool"


def test_another_message_cancels_the_card_which_can_be_offered_again(
    site, model, customer, chat, card
):
    model.will_say("Store credit is not available.")
    assert chat.asks("make it store credit") == "done"

    assert chat.card(card)["state"] == "cancelled"
    assert model.results()[0]["error"]["code"] == "CANCELLED"
    assert customer.approves(card).status_code == 409

    assert customer.api.post(f"approvals/{card['id']}/again/").status_code == 202
    second = chat.until_card()
    assert second["id"] != card["id"]
    assert second["fields"] == card["fields"]
    assert site.ledger(customer) == []
    model.will_say("It is cancelled.")
    customer.approves(second)
    assert chat.until_ended() == "done"
    assert len(site.ledger(customer)) == 1
    assert customer.api.post(f"approvals/{second['id']}/again/").status_code == 409


def test_stop_closes_the_card(site, customer, chat, card):
    chat.post("stop")

    assert chat.until_ended() == "stopped"
    assert chat.card(card)["state"] == "cancelled"
    assert customer.approves(card).status_code == 409


def test_several_cards_are_decided_in_any_order_and_run_in_theirs(site, model, customer, chat):
    orders = ["ORD-1001", "ORD-1002", "ORD-1003"]
    model.will(Reply(calls=[call("cancel_order", order_id=order) for order in orders]))
    model.will_say("Two are cancelled.")
    chat.says(f"Cancel {' and '.join(orders)}")
    first, second, third = (chat.until_card() for _ in orders)

    customer.approves(third)
    assert chat.until("card", id=third["id"])["status"] == "Confirmed, after the step above"
    customer.rejects(first)
    assert (len(model.requests), site.ledger(customer)) == (1, [])
    customer.approves(second)

    assert chat.until_ended() == "done"
    assert [run["order_id"] for run in site.ledger(customer)] == ["ORD-1002", "ORD-1003"]
    assert ["error" in result for result in model.results()] == [True, False, False]


def test_a_card_expires(new_site, model):
    site = new_site(HANDRAIL_CARD_TTL="0.5")
    chat = (customer := site.person()).starts()
    model.will_call("cancel_order", order_id="ORD-1042")
    model.will_say("It was not cancelled.")
    card = chat.says("Cancel ORD-1042").until_card()

    assert chat.until_ended() == "done"
    assert chat.card(card)["state"] == "expired"
    assert customer.approves(card).status_code == 409
    assert site.ledger() == []


def test_only_the_owner_decides(site, admin, customer, card):
    assert site.person().approves(card).status_code == 404
    assert admin.approves(card).status_code == 403
    assert site.ledger(customer) == []


def test_a_refused_edit_leaves_the_card_open(site, model, customer, chat, card):
    refused = customer.decides(card, "approve", arguments={"order_id": "ORD-9"})

    assert (refused.status_code, refused.json()["code"]) == (400, "not_editable")
    model.will_say("It is cancelled.")
    assert customer.approves(card).status_code == 200
    chat.until_ended()
    assert [run["order_id"] for run in site.ledger(customer)] == ["ORD-1042"]


def test_no_card_is_shown_for_what_the_tool_cannot_describe(model, chat):
    model.will_call("cancel_order", order_id="ORD-4040")
    model.will_say("There is no such order.")

    assert chat.asks("Cancel ORD-4040") == "done"
    assert chat.seen("card") == []
    assert model.results()[0]["error"]["code"] == "NOT_FOUND"


def test_an_admin_call_waits_for_staff_while_the_chat_goes_on(site, model, customer, chat):
    model.will_call("refund_order", order_id="ORD-1042", amount=19.99)
    model.will_say("Staff will look at it.")
    card = chat.says("Refund ORD-1042").until_card()
    assert card["effect"] == "Refund money for an order."

    customer.approves(card)
    assert chat.until_ended() == "done"
    model.will_say("Not yet.")
    assert chat.asks("any news?") == "done"

    assert chat.card(card)["state"] == "awaiting_staff"
    assert customer.approves(card).status_code == 409
    assert customer.rejects(card).json()["state"] == "cancelled"
    model.will_say("Understood.")
    chat.asks("I withdrew it.")
    assert "The customer withdrew the request." in model.prompt()
    assert site.ledger(customer) == []


def test_a_write_running_at_stop_is_reported_when_it_ends(model, customer, chat):
    model.will_call("slow_write", seconds=1)
    card = chat.says("Write.").until_card()
    customer.approves(card)
    chat.until("card", state="running")
    chat.post("stop")

    assert chat.until_ended() == "stopped"
    assert chat.until("message", role="notice")["text"] == "Slow write. Done."
    assert chat.card(card)["state"] == "succeeded"
    model.will_say("Yes.")
    chat.asks("Did it work?")
    assert "is now succeeded" in model.prompt()
