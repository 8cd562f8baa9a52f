import json

import pytest

from tests.support.model import KEY, ScriptedModel
from tests.support.replies import Reply, call, failure


def offered(model):
    return [tool["function"]["name"] for tool in model.requests[-1]["tools"]]


def test_a_large_result_is_shaped_and_can_be_read_further(
    site, model, tries, customer, admin, chat
):
    shown = tries(chat, "list_many", count=40_000)

    assert len(model.requests[-1]["messages"][-1]["content"]) <= 3000
    assert shown["truncated"]
    assert shown["original_length"] > 5_000_000
    assert "read_result" in offered(model)

    part = tries(chat, "read_result", result_id=shown["result_id"], path="orders[39999]")
    assert "ORD-129999" in json.dumps(part)
    assert tries(chat, "get_order", order_id="ORD-129999")["status"] == "processing"
    assert [run["tool"] for run in site.ledger(customer)] == ["list_many", "get_order"]

    everything = model.prompt() + str(admin.traces(chat))
    everything += str(tries(chat, "read_result", result_id=shown["result_id"], path="home"))
    assert "hunter2" not in everything
    assert "Secret Street" not in everything
    assert "error" in tries(site.person().starts(), "read_result", result_id=shown["result_id"])


def test_long_prose_is_summarised_and_the_summary_is_no_source(model, chat):
    model.will_call("read_policy")
    model.will_say("Returns are generous; see ORD-5555.")
    model.will_call("get_order", order_id="ORD-5555")
    model.will_say("Which order?")

    assert chat.asks("Policy?") == "done"

    summary, lookup = model.results()
    assert "Returns are generous" in str(summary)
    assert "365" in str(summary)
    assert lookup["error"]["code"] == "UNGROUNDED_IDENTIFIER"
    assert "generous" not in str(chat.frames)


def test_if_summarising_fails_the_plain_cut_stands(model, chat):
    model.will(Reply(calls=[call("read_policy")]), failure(400), Reply("It is long."))

    assert chat.asks("Policy?") == "done"
    assert model.results()[0]["truncated"]


def test_the_sandbox_calculates_and_is_no_source(tries, chat):
    assert "ORD-8642" in str(tries(chat, "run_python", code="f'ORD-{4321 * 2}'"))

    tries(chat, "get_order", order_id="ORD-8642")
    assert chat.seen("call")[-1]["state"] == "blocked"


@pytest.mark.only("embedded")
def test_the_sandbox_is_off_unless_a_scene_includes_it(new_site, model, tries):
    chat = new_site(HANDRAIL_TOOLS="ledger_shop").person("admin").starts()

    assert tries(chat, "run_python", code="1")["error"]["code"] == "PERMISSION_DENIED"
    assert "run_python" not in offered(model)


def test_tokens_are_limited_by_conversation_user_and_day(new_site, model):
    site = new_site(
        HANDRAIL_CONVERSATION_TOKENS="200",
        HANDRAIL_USER_DAILY_TOKENS="300",
        HANDRAIL_DAILY_TOKENS="400",
    )
    model.otherwise = lambda request: Reply("This costs 110 tokens.")
    first, second = site.person(), site.person()

    chat = first.starts()
    assert [chat.asks("Hi") == "handed_off" for _ in range(3)] == [False, False, True]
    assert "length limit" in chat.texts("notice")[0]
    assert first.starts().asks("Hi") == "done"
    assert first.starts().asks("Hi") == "handed_off"
    assert second.starts().asks("Hi") == "done"

    site.web.end()
    site.web.start()
    assert (chat := second.starts()).asks("Hi") == "handed_off"
    assert "limit for today" in chat.texts("notice")[0]
    assert len(model.requests) == 4


@pytest.mark.only("embedded")
def test_a_fallback_model_answers_while_the_first_is_down(new_site, model):
    with ScriptedModel() as second:
        site = new_site(
            HANDRAIL_FALLBACK_MODEL="second",
            HANDRAIL_FALLBACK_BASE_URL=second.url,
            HANDRAIL_FALLBACK_API_KEY=KEY,
            HANDRAIL_FALLBACK_MODEL_API="responses",
        )
        model.will(Reply(calls=[call("list_orders")], extras={"reasoning_content": "private"}))
        model.otherwise = lambda request: failure(503)
        second.will(Reply(calls=[call("get_order", order_id="ORD-7001")]), Reply("It is packed."))
        chat = site.person().starts()

        assert chat.asks("My order?") == "done"

        assert (chat.texts(), second.faults) == (["It is packed."], [])
        assert len(model.requests) == 4, "it is not asked again at once"
        assert "private" not in second.prompt()
