import re
import threading
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.replies import Reply, call


def test_a_lookup_runs_in_a_worker_and_the_answer_streams(site, model, customer, chat):
    model.will_call("get_order", order_id="ORD-1042")
    model.will_say("It is being packed, and leaves today.", pause=0.03)

    assert chat.asks("Where is ORD-1042?") == "done"

    assert chat.texts() == ["It is being packed, and leaves today."]
    assert len(chat.seen("delta")) > 1
    assert chat.texts()[0].startswith("".join(delta["text"] for delta in chat.seen("delta")))
    assert [run["pid"] for run in site.ledger(customer)] == [site.worker.pid]
    assert model.results()[0]["status"] == "processing"
    assert [turn["state"] for turn in chat.seen("turn")] == [
        "running",
        "waiting",
        "running",
        "done",
    ]
    assert chat.seen("call")[-1] | {"id": ""} == {
        "id": "",
        "label": "Looking up your order",
        "state": "succeeded",
    }
    assert "raw-result" not in str(chat.frames)
    assert len(re.findall(f"conversation={chat.id} round=", site.web.log())) == 2


def test_the_trace_tells_staff_what_happened(model, admin, chat):
    model.will_call("get_order", order_id="ORD-1042")
    model.will_say("Packed.")
    chat.asks("Where is ORD-1042?")

    [trace] = admin.traces(chat)

    assert trace["tool_name"] == "get_order"
    assert trace["input_args"] == {"order_id": "ORD-1042"}
    assert (trace["state"], trace["is_valid"], trace["error_code"]) == ("succeeded", True, None)
    assert trace["gate"]["origins"] == {"order_id": f"customer:{chat.seen('message')[0]['id']}"}
    assert trace["execution_ms"] > 0
    assert trace["token_cost"] == 110


def test_calls_of_one_reply_run_together(site, model, customer, chat):
    model.will(Reply(calls=[call("slow_read", seconds=1 + n / 100) for n in range(3)]))
    model.will_say("All read.")

    assert chat.asks("Read three.") == "done"

    assert [seen["state"] for seen in chat.seen("call")][3:6] == ["running"] * 3
    assert model.results() == ["read"] * 3


@pytest.mark.parametrize(("scene", "limit"), [("orders", 6), ("long", 12)])
def test_at_the_round_limit_the_customer_is_told_and_can_go_on(model, customer, scene, limit):
    chat = customer.starts(scene=scene)
    orders = [f"ORD-{5000 + number}" for number in range(limit)]
    for order in orders:
        model.will_call("get_order", order_id=order)

    assert chat.asks(f"Check {', '.join(orders)}") == "handed_off"
    assert "limit of steps" in chat.texts("notice")[0]

    model.will_say("All are packed.")
    chat.post("release")
    assert chat.asks("continue") == "done"
    assert len(model.results()) == limit


def test_the_prompt_ends_with_the_customers_date_and_time_zone(model, customer):
    model.will_say("Hello.")
    customer.starts(scene="long", time_zone="Pacific/Kiritimati").asks("Hi")

    system = model.requests[0]["messages"][0]["content"]
    today = datetime.now(ZoneInfo("Pacific/Kiritimati")).date()
    assert system.endswith(f"{today}. The customer's time zone is Pacific/Kiritimati.")
    assert "Take your time." in system
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == [
        "get_order",
        "ask_for_person",
        "remember",
    ]


def test_stop_keeps_the_text_so_far(model, chat):
    model.will_say("Once upon a time", hold=(hold := threading.Event()))
    draft = chat.says("Tell me a story.").until("delta")

    assert chat.post("stop").status_code == 200
    assert chat.until_ended() == "stopped"
    hold.set()

    stored = chat.seen("message")[-1]
    assert stored["id"] == draft["id"]
    assert "Once upon a time".startswith(stored["text"])
    assert chat.post("stop").status_code == 409
    model.will_say("Hello.")
    assert chat.asks("Hi") == "done"
    assert chat.texts() == [stored["text"], "Hello."]


def test_stop_during_a_slow_tool_then_hello(model, admin, chat):
    model.will_call("slow_read", seconds=1.5)
    chat.says("Read.").until("call", state="running")
    chat.post("stop")
    assert chat.until_ended() == "stopped"

    model.will_say("Hello.")
    assert chat.asks("hello") == "done"
    assert [result["status"] for result in model.results()] == ["running"]

    chat.until("call", state="succeeded")
    model.will_say("You are welcome.")
    chat.asks("thanks")
    assert len(model.results()) == 1
    assert len(model.requests) == 3


def test_three_fragments_get_one_answer(model, chat):
    hold = threading.Event()
    model.otherwise = lambda request: Reply(f"{len(request['messages']) - 1} parts", hold=hold)
    for fragment in ("my order", "the blue one", "is late"):
        chat.says(fragment).until("message", text=fragment)
    hold.set()

    assert chat.until_ended() == "done"
    assert chat.texts() == ["3 parts"]
    assert len({turn["id"] for turn in chat.seen("turn")}) == 1


def test_a_message_sent_while_a_tool_runs_is_read_after_its_result(model, chat):
    model.will_call("slow_read", seconds=0.5)
    model.will_say("Read, and noted.")
    chat.says("Read.").until("call", state="running")

    assert chat.asks("And hurry.") == "done"

    roles = [message["role"] for message in model.requests[-1]["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "user"]


def test_history_is_kept_within_the_budget_in_whole_groups(new_site, model):
    chat = new_site(HANDRAIL_CONTEXT_TOKENS="3000").person().starts(scene="general")
    model.will_say("Noted.")
    chat.asks("My order is ORD-1042.")
    for number in range(6):
        model.will(Reply(calls=[call("long_read", length=1200 + n + number) for n in (0, 50)]))
        model.will_say("Read.")
        assert chat.asks(f"Question {number}") == "done"

    assert "Question 0" not in model.prompt()
    assert "Question 5" in model.prompt()
    assert max(len(model.prompt(n)) for n in range(len(model.requests))) < 3000 * 4

    model.will_call("get_order", order_id="ORD-1042")
    model.will_say("Packed.")
    chat.asks("And my order?")
    assert model.results()[-1]["status"] == "processing", "a forgotten message is still a source"

    assert chat.asks("word " * 3500) == "failed"
    assert "too much text" in chat.texts("notice")[-1]
    model.will_say("Hello.")
    assert chat.asks("Hi") == "done"
