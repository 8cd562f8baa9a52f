import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.replies import Reply, call


@pytest.fixture
def operator(site):
    return site.person("operator")


@pytest.fixture
def desk(operator, chat):
    """The operator's side of the chat, which they have claimed."""
    desk = operator.opens(chat.id)
    assert desk.post("claim").status_code == 200
    chat.until("mode", mode="operator")
    return desk


def overview(staff, chat):
    return staff.api.get(f"inbox/{chat.id}/").json()


def test_a_failing_tool_goes_to_a_person_and_back(model, operator, chat):
    for variant in range(3):
        model.will_call("refuse", code="CONFLICT", variant=variant)
    assert chat.asks("Please try.") == "handed_off"
    chat.until("mode", mode="waiting")
    chat.says("It is about ORD-1042.").until("message", role="user")

    [row] = operator.api.get("inbox/", params={"search": chat.id}).json()["results"]
    assert (row["reason"], row["unread"]) == ("retry_limit", 2)
    brief = overview(operator, chat)["brief"]
    assert brief["asked"] == ["Please try.", "It is about ORD-1042."]
    assert [(f["tool"], f["times"], f["why"]) for f in brief["failed"]] == [("refuse", 3, "No.")]

    desk = operator.opens(chat.id)
    assert desk.post("messages", text="Too soon").status_code == 409
    desk.post("claim")
    desk.post("notes", text="A private remark")
    assert desk.post("messages", text="I have mended ORD-2001.").status_code == 202
    assert chat.until("message", role="operator")["text"] == "I have mended ORD-2001."
    assert desk.post("release", note="Be gentle.").status_code == 200
    chat.until("mode", mode="assistant")
    assert len(model.requests) == 3

    model.will_call("refuse", code="CONFLICT", variant=9)
    model.will_call("get_order", order_id="ORD-2001")
    model.will_say("It is packed.")
    assert chat.asks("And now?") == "done"
    assert model.results()[-1]["status"] == "processing"
    assert "I have mended" in model.prompt()
    assert "Be gentle." in model.prompt()
    assert "private remark" not in model.prompt() + str(chat.stored_events())
    assert "Be gentle." not in str(chat.stored_events())


def test_asking_in_words_needs_no_model_and_closes_the_card(site, model, customer, chat):
    model.will_call("cancel_order", order_id="ORD-1042")
    card = chat.says("Cancel ORD-1042").until_card()

    assert chat.asks("No, let me talk to a real person please") == "handed_off"

    assert chat.card(card)["state"] == "cancelled"
    assert customer.approves(card).status_code == 409
    assert chat.post("handoff").status_code == 409
    assert chat.post("release").status_code == 200
    model.will_say("Mugs are $12.")
    assert chat.asks("How much is a mug?") == "done"
    assert len(model.requests) == 2


def test_the_model_can_ask_for_a_person_and_its_other_calls_do_not_start(
    site, model, customer, chat
):
    model.will(Reply(calls=[call("list_orders"), call("ask_for_person")]))

    assert chat.asks("This is useless.") == "handed_off"
    assert site.ledger(customer) == []


def test_what_was_written_while_waiting_is_answered_on_going_back(model, chat):
    chat.post("handoff")
    chat.says("Are mugs in stock?").until("message", role="user")
    assert model.requests == []

    model.will_say("Yes.")
    chat.post("release")

    assert chat.until_ended() == "done"


def test_of_ten_operators_claiming_at_once_one_wins(site, chat):
    desks = [site.person("operator").opens(chat.id) for _ in range(10)]
    chat.post("handoff")

    with ThreadPoolExecutor(10) as pool:
        statuses = list(pool.map(lambda desk: desk.post("claim").status_code, desks))

    assert sorted(statuses) == [200] + [409] * 9
    replies = [desk.post("messages", text="Hello").status_code for desk in desks]
    assert replies == [202 if status == 200 else 409 for status in statuses]
    assert chat.post("release").status_code == 409


def test_a_claim_during_a_model_call_drops_its_reply(site, model, operator, customer, chat):
    model.will(Reply("Let me", [call("list_orders")], hold=(hold := threading.Event())))
    chat.says("My orders?").until("delta")

    (desk := operator.opens(chat.id)).post("claim")
    hold.set()

    assert chat.until_ended() == "handed_off"
    since = len(chat.frames)
    desk.says("I am here.")
    chat.until("message", role="operator")
    chat.says("Hello").until("message", role="user")
    assert {frame["type"] for frame in chat.frames[since:]} == {"mode", "message"}
    assert (chat.texts(), site.ledger(customer), len(model.requests)) == ([], [], 1)


def test_an_operator_reads_privately_and_proposes_through_the_card(
    site, model, operator, customer, chat, desk
):
    def calls(name, **arguments):
        return desk.post("tools", tool=name, arguments=arguments)

    assert calls("get_order", order_id="ORD-1042").json()["private"]
    assert calls("get_order", order_id="1").json()["code"] == "invalid_arguments"
    assert calls("read_takings").json()["code"] == "permission_denied"
    calls("cancel_order", order_id="ORD-1042")
    card = chat.until_card()
    assert "Confirm" in chat.says("yes").until("message", role="notice")["text"]
    assert operator.approves(card).status_code == 403
    customer.approves(card)

    chat.until("card", state="succeeded")
    assert [run["tool"] for run in site.ledger(customer)] == ["get_order", "cancel_order"]
    assert "raw-result" in operator.traces(chat)[0]["result"]
    assert {seen["id"] for seen in chat.seen("call")} == {card["id"]}
    model.will_say("Anything else?")
    desk.post("release", resume=True)
    assert chat.until_ended() == "done"
    assert "cancel_order" in str(model.requests[0]["messages"])
    assert "raw-result" not in model.prompt()
    model.will_call("get_voucher", voucher_id="24.00")  # From the result of the operator's card.
    model.will_say("There.")
    assert chat.asks("And that?") == "done"


def test_neither_side_can_swallow_the_others_message_by_its_client_id(chat, desk):
    assert chat.post("messages", text="Hi", client_id="1").status_code == 202
    assert desk.post("messages", text="Hello", client_id="1").status_code == 409


def test_reassigning_resolving_and_unread_counts(site, operator, admin, customer, chat, desk):
    colleague = site.person("operator")
    assert desk.post("reassign", to=customer.username).status_code == 400
    assert desk.post("reassign", to=colleague.username).status_code == 200
    assert desk.post("resolve").status_code == 409
    [mine] = colleague.api.get("inbox/?queue=mine").json()["results"]
    assert (mine["id"], mine["unread"]) == (chat.id, 1)

    (theirs := colleague.opens(chat.id)).post("messages", text="Sorted.")
    assert customer.api.get(f"conversations/{chat.id}/").json()["unread"] == 1
    chat.post("read")
    assert customer.api.get(f"conversations/{chat.id}/").json()["unread"] == 0
    theirs.post("resolve")

    chat.until("mode", mode="assistant")
    audit = admin.api.get("audit/").json()["results"]
    assert [
        (entry["action"], entry["actor"]) for entry in audit if entry["subject"] == chat.id
    ] == [
        ("conversation.resolved", colleague.username),
        ("conversation.reassigned", operator.username),
        ("conversation.claimed", operator.username),
    ]


def test_the_audit_log_cannot_be_changed(site, chat):
    chat.post("handoff")

    for change in ("update(actor='x')", "all().delete()"):
        done = site.run("shell", "-c", f"AuditEntry.objects.{change}", check=False)
        assert "append-only" in done.stderr


def test_a_conversation_whose_operator_has_gone_returns_to_the_queue(new_site):
    site = new_site(HANDRAIL_OPERATOR_TIMEOUT="1")
    chat = site.person().starts()
    chat.post("handoff")
    assert "Nobody from our team is in" in chat.until("message", role="notice")["text"]

    site.person("operator").opens(chat.id).post("claim")
    chat.until("mode", mode="operator")

    assert chat.until("mode", mode="waiting")["staffed"]
