"""Injected arguments, validators, hooks and workflows."""

from tests.support.replies import Reply, call


def test_an_injected_argument_is_hidden_and_cannot_be_set(site, model, tries, customer, chat):
    tries(chat, "price_points", "Value my points.", points=5, account="someone-else")

    [offered] = [t for t in model.requests[0]["tools"] if t["function"]["name"] == "price_points"]
    assert "account" not in str(offered)
    assert site.ledger(customer)[0]["account"] == customer.username


def test_a_validator_can_block_a_call_or_raise_it_to_a_card(site, model, tries, customer, chat):
    tries(chat, "price_points", points=500)
    assert chat.seen("card")[0]["note"] == "That is more than usual."
    assert len(site.ledger(customer)) == 1

    tries(chat, "price_points", points=5000)
    assert chat.seen("card")[-1]["state"] == "awaiting_staff"

    model.will_call("price_points", points=501)
    card = chat.says("Again.").until_card()
    (site.folder / f"frozen-{customer.username}").touch()
    customer.approves(card)
    chat.until_ended()
    assert chat.card(card)["state"] == "failed"

    assert tries(chat, "price_points", points=1)["error"]["message"] == "The account is frozen."
    assert len(site.ledger(customer)) == 1


def test_an_identifier_with_no_source_can_go_on_a_card_instead(model, chat):
    model.will_call("get_voucher", voucher_id="V-777")

    assert "Please check V-777" in chat.says("My voucher?").until_card()["note"]


def test_hooks_refuse_and_rewrite_but_never_after_the_click(new_site, tries):
    site = new_site(HANDRAIL_TOOLS="ledger_shop,house_rules")
    chat, text = site.person().starts(), "ORD-1042 ORD-6660"

    assert tries(chat, "get_order", text, order_id="ORD-1042") == {"status": "processing"}
    assert tries(chat, "get_order", order_id="ORD-6660")["error"]["code"] == "PERMISSION_DENIED"
    refund = tries(chat, "refund_order", order_id="ORD-1042", amount=5)
    assert refund["error"]["code"] == "INVALID_ARGUMENTS", "a rewrite must fit the schema too"

    assert "withheld" in tries(chat, "cancel_order", order_id="ORD-1042")
    card = chat.seen("card")[-1]
    assert card["state"] == "succeeded"
    assert card["fields"][1]["value"] == site.ledger()[-1]["reason"] == "too late"


def test_a_workflow_says_what_must_come_first(site, tries, customer, chat):
    error = tries(chat, "buy")["error"]
    assert error["code"] == "PRECONDITION_FAILED"
    assert error["suggestion"] == "First call see_stock, then get_quote."

    tries(chat, "see_stock")
    assert tries(chat, "buy")["error"]["suggestion"] == "First call get_quote."
    tries(chat, "get_quote")
    assert "error" in tries(customer.starts(), "buy"), "each conversation has its own stage"
    tries(chat, "buy")
    assert "error" in tries(chat, "buy")
    assert len(site.ledger(customer)) == 1


def test_a_guard_must_still_hold_at_the_click(site, model, tries, customer, chat):
    for step in ("see_stock", "get_quote"):
        tries(chat, step)
    model.will_call("buy")
    card = chat.says("Buy.").until_card()

    (site.folder / f"price-{customer.username}").write_text("11")
    customer.approves(card)

    chat.until_ended()
    assert model.results()[-1]["error"]["message"] == "The price has changed."
    assert (chat.card(card)["state"], site.ledger(customer)) == ("failed", [])


def test_one_quote_buys_once_and_a_rejection_moves_the_stage(site, model, tries, customer, chat):
    for step in ("see_stock", "get_quote"):
        tries(chat, step)
    model.will_call("buy")
    customer.rejects(chat.says("Buy.").until_card())
    chat.until_ended()
    assert tries(chat, "buy")["error"]["suggestion"] == "First call get_quote."

    tries(chat, "get_quote")
    model.will(Reply(calls=[call("buy", variant=1), call("buy", variant=2)]))
    chat.says("Buy two.")
    for card in [chat.until_card(), chat.until_card()]:
        customer.approves(card)
    chat.until_ended()
    assert len(site.ledger(customer)) == 1
