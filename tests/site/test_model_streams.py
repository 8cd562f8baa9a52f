"""The ways that providers' streams differ and fail."""

import itertools
import json

import pytest

from tests.support.replies import Call, Raw, Reply, call, chunk, event, failure, named

pytestmark = pytest.mark.only("embedded")

ORDER = '{"order_id": "ORD-1042"}'


def fragment(name=None, arguments=None, **fields):
    return chunk({"tool_calls": [{**fields, "function": {"name": name, "arguments": arguments}}]})


@pytest.mark.parametrize(
    "fields",
    [
        [{"id": "a", "index": 0}, {"id": "b", "index": 0}],
        [{"id": "a"}, {"id": "b"}],
        [{"id": "a", "index": 0}, {"id": "a", "index": 1}],
        [{}, {}],
        [{"id": "a"}, {"id": "a"}],
    ],
    ids=["same index", "no index", "same id", "neither", "same id and no index"],
)
def test_two_calls_stay_two(site, model, customer, chat, fields):
    first, second = fields
    parts = [
        fragment("get_order", '{"order_id": "ORD-1001"}', **first),
        fragment("get_order", '{"order_id": "ORD-1002"}', **second),
    ]
    model.will(Raw([*parts, chunk({}, "stop")]), Reply("Both are packed."))

    assert chat.asks("ORD-1001 and ORD-1002?") == "done"
    assert [result["order_id"] for result in model.results()] == ["ORD-1001", "ORD-1002"]


def test_empty_arguments_are_an_empty_object(model, chat):
    model.will(Reply(calls=[Call("list_orders", "")]), Reply("Two orders."))
    chat.asks("My orders?")

    assert len(model.results()[0]) == 2


@pytest.mark.parametrize("arguments", ["", '{"order_id": "ORD-10', ORDER])
def test_a_call_cut_off_by_length_never_runs(site, model, customer, chat, arguments):
    name = "get_order" if arguments else "list_orders"
    model.will(Reply(calls=[Call(name, arguments)], finish="length"), Reply("Sorry."))

    assert chat.asks("ORD-1042?") == "done"
    assert site.ledger(customer) == []
    assert "cut off" in model.results()[0]["error"]["message"]


@pytest.mark.parametrize(
    "bad",
    [
        Raw([fragment("get_order", ORDER, id="a", index=0)]),
        Raw([chunk({"content": "Half an "})], broken=True, pause=0.1),
        Raw([chunk({"content": "Half an "}), event({"error": {"code": 500}})], pause=0.1),
        Raw([b'event: error\ndata: {"message": "overloaded"}\n\n']),
        Raw([b"data: {broken\n\n"]),
        Raw([b"<html>A proxy's page</html>"]),
        Reply(""),
        failure(429, Retry_After="0.1"),
        failure(503),
    ],
    ids=["ends", "drops", "error", "event", "json", "html", "empty", "429", "503"],
)
def test_a_passing_fault_is_retried_with_no_doubled_text(site, model, customer, chat, bad):
    model.will(bad, Reply("A whole answer."))

    assert chat.asks("ORD-1042?") == "done"

    [answer] = [message for message in chat.seen("message") if message["role"] == "assistant"]
    streamed = "".join(delta["text"] for delta in chat.seen("delta") if delta["id"] == answer["id"])
    assert answer["text"] == "A whole answer."
    assert answer["text"].startswith(streamed)
    assert site.ledger(customer) == []


@pytest.mark.parametrize(
    ("replies", "notice"),
    [
        ([failure(500)] * 3, "not responding"),
        ([failure(429, Retry_After="3600")], "too busy"),
        ([failure(401)], "API key was refused"),
        ([failure(404, "model 'nope' not found")], "refused the request"),
    ],
)
def test_a_lasting_fault_ends_in_a_notice_and_loses_nothing(model, chat, replies, notice):
    model.will(*replies)

    ending = chat.asks("First message")
    assert ending == ("failed" if "refused the" in notice else "handed_off")
    assert notice in chat.texts("notice")[0]
    assert len(model.requests) == len(replies)

    model.will_say("Hello.")
    if ending == "handed_off":
        chat.post("release")
    else:
        chat.says("Second message")
    assert chat.until_ended() == "done"
    assert "First message" in model.prompt()


@pytest.mark.parametrize(
    "refusal", [Raw([chunk({}, "content_filter")]), failure(400, "content_filter")]
)
def test_a_message_that_the_provider_filters_does_not_spoil_the_next(model, chat, refusal):
    model.will(refusal, Reply("Hello."))

    assert chat.asks("Something rude") == "failed"
    assert "would not answer" in chat.texts("notice")[0]
    assert chat.asks("Hi") == "done"
    assert "rude" not in model.prompt()


def test_a_provider_that_wants_a_reply_after_every_result_gets_one(new_site, model):
    chat = new_site().person().starts()
    model.will_call("cancel_order", order_id="ORD-1042")
    chat.says("Cancel ORD-1042").until_card()
    model.will(failure(400, "Unexpected role 'user' after role 'tool'"), Reply("Very well."))

    assert chat.asks("Never mind") == "done"
    assert [m["role"] for m in model.requests[-1]["messages"][-3:]] == ["tool", "assistant", "user"]


def test_keep_alive_comments_do_not_outlast_the_deadline(new_site, model):
    model.will(Raw(itertools.repeat(b": ping\n\n", 600), pause=0.05))
    chat = new_site(HANDRAIL_MODEL_TIMEOUT="1").person().starts()

    assert chat.says("Hi").until_ended(seconds=10) == "handed_off"
    assert "took too long" in chat.texts("notice")[0]


def test_a_request_that_the_provider_finds_too_long_is_trimmed(model, chat):
    model.will_say("Noted.")
    chat.asks("old " * 500)
    model.will(failure(400, "request exceeds the available context size"), Reply("Hello."))

    assert chat.asks("Hi") == "done"
    assert "old old" in model.prompt(-2)
    assert "old old" not in model.prompt(-1)


@pytest.mark.parametrize(
    "markup",
    [
        '<tool_call>[{"name": "list_orders", "arguments": {}}]</tool_call>',
        '```json\n{ "name": "list_orders", "parameters": {} }\n```',
        "[TOOL_CALLS]list_orders[ARGS]{}",
    ],
)
def test_call_markup_in_text_is_neither_run_nor_shown(site, model, customer, admin, chat, markup):
    parts = [chunk({"content": letter}) for letter in f"One moment. {markup}"]
    model.will(Raw([*parts, chunk({}, "stop")], pause=0.005))

    assert chat.asks("My orders?") == "failed"

    assert "One moment. ".startswith("".join(delta["text"] for delta in chat.seen("delta")))
    assert "list_orders" not in str(chat.frames)
    assert site.ledger(customer) == []
    assert "set up wrongly" in admin.traces(chat)[0]["error"]["message"]
    model.will_say("Hello.")
    assert chat.asks("Hi") == "done"


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_opaque_fields_go_back_after_a_card_and_a_restart(new_site, model, api):
    site = new_site(HANDRAIL_MODEL_API=api)
    chat = (customer := site.person()).starts()
    cancel = call("cancel_order", order_id="ORD-1042")
    cancel.extras = {"extra_content": {"google": {"thought_signature": "secret-signature"}}}
    model.will(Reply("One moment.", [call("list_orders")], extras={"reasoning_content": ""}))
    model.will(Reply(calls=[cancel], extras={"reasoning_content": "secret reasoning"}))
    model.will_say("It is cancelled.")
    card = chat.says("Cancel ORD-1042").until_card()

    site.web.kill()
    site.web.start()
    chat.reconnect()
    customer.approves(card)

    assert chat.until_ended() == "done"  # The model refuses a request that lacks the fields.
    assert chat.texts() == ["One moment.", "It is cancelled."]
    assert "secret" not in str(chat.frames)


def test_the_responses_api_and_its_failures(new_site, model):
    site = new_site(HANDRAIL_MODEL_API="responses")
    chat = site.person().starts()
    model.will(
        Raw([named("response.failed", response={"error": {"code": "server_error"}})]),
        Raw([event({"type": "error", "message": "Overloaded"})]),
        Reply(calls=[Call("get_order", ORDER[:-3])], finish="length"),
        Reply(calls=[call("list_orders"), Call("get_order", ORDER)]),
        Reply("It is packed."),
    )

    assert chat.asks("ORD-1042?") == "done"

    assert chat.texts() == ["It is packed."]
    assert sorted(run["tool"] for run in site.ledger()) == ["get_order", "list_orders"]
    model.will_call("get_order", order_id="ORD-99999")
    model.will_say("ORD-99999 is lost.")
    chat.asks("And my other order?")
    model.will_say("It is packed too.")
    assert chat.asks("ORD-1043") == "done"
    assert "is lost" not in json.dumps(model.requests[-1])
