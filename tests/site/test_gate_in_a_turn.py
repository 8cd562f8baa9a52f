import pytest

from tests.support.replies import Call, Reply, call


@pytest.mark.parametrize(
    ("made", "code", "says"),
    [
        (call("no_such_tool"), "UNKNOWN_TOOL", "no_such_tool"),
        (call("order.get!"), "UNKNOWN_TOOL", "order.get!"),
        (call("read_takings"), "PERMISSION_DENIED", "read_takings"),
        (Call("get_order", '{"order_id": "ORD-1042"'), "INVALID_ARGUMENTS", "not valid JSON"),
        (Call("get_order", '{"order_id": "\\u0000"}'), "INVALID_ARGUMENTS", "NUL"),
        (call("get_order", order_id=1042), "INVALID_ARGUMENTS", "order_id"),
        (call("cancel_order", order_id="ORD-1042", reason="x"), "INVALID_ARGUMENTS", "too late"),
    ],
)
def test_a_blocked_call_returns_its_error_to_the_model(
    site, model, customer, chat, made, code, says
):
    model.will(Reply(calls=[made]), Reply("Sorry."))

    assert chat.asks("Do something with ORD-1042") == "done"

    [result] = model.results()
    assert set(result["error"]) == {"code", "message", "retryable", "suggestion"}
    assert result["error"]["code"] == code
    assert says in result["error"]["message"]
    assert site.ledger(customer) == chat.seen("card") == []


def test_a_scenes_audience_decides_who_may_use_its_tools(model, customer, admin):
    assert customer.api.post("conversations/", json={"scene": "back_office"}).status_code == 400
    model.will_say("Hello.")
    customer.starts().asks("Hi")
    assert "read_takings" not in model.prompt()

    model.will_call("read_takings")
    model.will_say("1000.")
    admin.starts().asks("Takings?")
    assert model.results() == ["1000"]


def test_the_model_can_mend_an_invented_id_by_looking_it_up(site, model, customer, chat):
    model.will_call("get_order", order_id="ORD-7001")
    model.will_call("list_orders")
    model.will_call("get_order", order_id="ORD-7001")
    model.will_say("It is being packed.")

    assert chat.asks("Where is my order?") == "done"

    assert model.results()[0]["error"]["code"] == "UNGROUNDED_IDENTIFIER"
    assert [run["tool"] for run in site.ledger(customer)] == ["list_orders", "get_order"]
    assert chat.texts() == ["It is being packed."]


@pytest.mark.parametrize(
    "second_reply",
    [
        Reply(calls=[call("cancel_order", order_id="ORD-54321")]),
        Reply("Shall I cancel ORD-12345?"),
        Reply("Your order has been cancelled."),
    ],
    ids=["invents again", "repeats the id", "claims success"],
)
def test_otherwise_the_product_asks_and_completes_the_call(
    site, model, customer, chat, second_reply
):
    model.will_call("cancel_order", order_id="ORD-12345", reason="too late")
    model.will(second_reply)

    assert chat.asks("Cancel my order") == "done"
    assert chat.texts() == ["I need one more detail first. What is the order number?"]
    assert chat.seen("delta") == []

    card = chat.says("it's １０４２").until_card()
    assert card["title"] == "Cancel order ORD-1042"
    assert len(model.requests) == 2
    model.will_say("It is cancelled.")
    customer.approves(card)
    assert chat.until_ended() == "done"
    assert [run["order_id"] for run in site.ledger(customer)] == ["ORD-1042"]


def test_the_models_own_question_stands_and_a_new_subject_goes_to_the_model(model, chat):
    model.will_call("cancel_order", order_id="ORD-12345")
    model.will_say("Which order do you mean?")
    chat.asks("Cancel my order")

    model.will_say("Let me see.")
    assert chat.asks("no, track ORD-1042") == "done"

    assert chat.texts() == ["Which order do you mean?", "Let me see."]
    assert chat.seen("card") == []
