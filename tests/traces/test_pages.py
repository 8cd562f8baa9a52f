"""Real turns, then the pages that explain them."""

import contextlib
import html
import json
import re

import pytest

from tests.site.test_every_route import browser_of
from tests.support.replies import Reply, call, failure


@pytest.fixture
def browser(site, admin):
    with contextlib.closing(browser_of(site, admin)) as signed_in:
        yield signed_in


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def turn_of(chat):
    return f"/console/turns/{chat.id}/{chat.seen('turn')[-1]['id']}/"


def steps(page):
    """Each step's address, name and figures."""
    found = re.findall(
        r'class="step" href="(.*?)".*?<strong.*?>(.*?)</strong>(.*?)</a>', page, re.S
    )
    return [(address, name, words(rest)) for address, name, rest in found]


def test_a_turn_shows_its_waits_and_a_call_who_approved_it(browser, admin, customer, chat, model):
    model.will_call("refund_order", order_id="ORD-1042", amount=5)
    model.will_say("It is with our team.")
    card = chat.says("Please refund ORD-1042, it broke.").until_card()
    customer.approves(card)
    chat.until_ended()
    admin.approves(card)
    chat.until("card", state="succeeded")

    turn = browser.get(turn_of(chat)).text
    page = browser.get(f"/console/traces/{card['id']}/").text

    assert [name for _address, name, _rest in steps(turn) if name != "Routing"] == [
        *("Customer", "Model", "refund_order", "Waiting for the customer"),
        *("Waiting for approval", "In the queue", "Tool run", "Model", "Assistant"),
    ]
    assert "Model calls 2 Tool calls 1 Tokens 220 Cost 0.24 USD" in words(turn)
    assert f"Confirmed by {customer.username} Approved by {admin.username}" in words(page)
    assert "Passed: They fit the schema" in words(page)
    [source] = re.findall(r'href="([^"]+)">The customer typed it', page)
    assert "Please refund ORD-1042" in browser.get(source).text.partition('id="step"')[2]


def test_an_identifier_leads_to_its_result_or_is_called_invented(browser, admin, chat, model):
    model.will_call("list_orders")
    both = [call("get_order", order_id="ORD-7002"), call("get_order", order_id="ORD-9999")]
    model.will(Reply(calls=both), Reply("Which one?"))
    chat.asks("Where is my order?")
    listing, found, invented = (f"/console/traces/{trace['id']}/" for trace in admin.traces(chat))

    assert f'href="{listing}">A tool returned it' in browser.get(found).text
    blocked = words(browser.get(invented).text)
    assert "order_id ORD-9999 No source: the model made it up" in blocked
    assert "Failed: An identifier has no source" in blocked
    query = {"conversation": chat.id, "error_code": "UNGROUNDED_IDENTIFIER", "origin": "none"}
    [trace] = admin.api.get("calls/", params=query).json()["results"]
    assert trace["id"] in invented


@pytest.mark.only("embedded")
def test_the_request_shown_is_the_one_sent_without_the_reasoning(browser, chat, model):
    thought = {"reasoning_content": "private-thought"}
    model.will(Reply(calls=[call("list_orders")], extras=thought), Reply("Two orders."))
    chat.asks("List my <b>orders</b>.")
    last = [step for step in steps(browser.get(turn_of(chat)).text) if step[1] == "Model"][-1]

    page = browser.get(turn_of(chat) + last[0]).text

    sent, shown = model.requests[-1], html.unescape(page.partition("The request it got")[2])
    assert all(message["content"] in shown for message in sent["messages"] if message["content"])
    assert all(tool["function"]["description"] in shown for tool in sent["tools"])
    assert "private-thought" in model.prompt() and "private-thought" not in page
    assert "<b>orders" not in page


def test_a_whole_result_is_beside_the_part_and_masked_everywhere(browser, admin, chat, model):
    model.will_call("read_account")
    model.will_say("There.")
    chat.asks("My account?")
    [trace] = admin.traces(chat)

    page = browser.get(f"/console/traces/{trace['id']}/").text
    file = browser.get(f"/console/traces/{trace['id']}/result/").text
    one = admin.api.get(f"calls/{trace['id']}/").json()
    exports = [
        browser.get(f"/console/traces/export/{kind}/?conversation={chat.id}")
        for kind in ("csv", "jsonl")
    ]

    returned, _heading, seen = page.partition("What the model saw")
    assert "row 399." in returned and "row 399." not in seen and "row 0." in seen
    assert "<img src=x" not in page
    assert len(json.loads(file)["rows"]) == 400 and one["whole_result"] == file
    for text in (page, file, *(export.text for export in exports)):
        assert "[masked]" in text and "sk-very-secret" not in text
    assert [export.headers["Transfer-Encoding"] for export in exports] == ["chunked"] * 2
    assert exports[1].json() == trace


@pytest.mark.only("embedded")
def test_each_attempt_is_a_step(browser, chat, model):
    model.will_call("hung_read")
    model.will_say("It is down.")
    chat.asks("Read it.")

    runs = [rest for _, name, rest in steps(browser.get(turn_of(chat)).text) if name == "Tool run"]

    assert [rest[:16] for rest in runs] == [f"Failed attempt {n}" for n in (1, 2, 3)]


def test_turns_that_called_no_tool_are_listed_and_a_fault_named(browser, customer, chat, model):
    model.will(Reply("Hello."), failure(400, "The temperature is too high."))
    chat.asks("Good morning.")
    first = turn_of(chat)
    chat.says("And now?").until_ended()

    mine = f"/console/turns/?customer={customer.username}"
    for address in (mine, f"{mine}&ended=failed", f"/console/turns/{chat.id}/"):
        listed = browser.get(address).text
        assert re.search(r"And now\? Failed .* Good morning\. Answered", words(listed))
        assert first in listed
    assert "No conversation matches" in browser.get(f"{mine}&ended=done").text
    failed = browser.get(turn_of(chat)).text
    assert "The provider refused the request" in failed and "temperature is too high" in failed
    assert f'rel="prev" href="{first}"' in failed


def test_a_read_is_marked_when_it_is_seen_writing(admin, customer, model):
    expected = {
        ("careless_read", "select"): None,
        ("careless_read", "update"): "database",
        ("careless_read", "GET"): None,
        ("careless_read", "DELETE"): "http",
        ("careless_read", "urllib get"): None,
        ("careless_read", "urllib post"): "http",
        ("careless_read", "requests post"): "http",
        ("careless_coroutine", "update"): "database",
        ("careless_coroutine", "GET"): None,
        ("careless_coroutine", "POST"): "http",
        ("honest_write", "update"): None,
    }
    model.will(Reply(calls=[call(name, does=does) for name, does in expected]), Reply("Done."))
    customer.approves((chat := customer.starts()).says("Read.").until_card())
    chat.until_ended()

    traces = admin.traces(chat)

    assert {trace["state"] for trace in traces} == {"succeeded"}
    assert {(t["tool_name"], t["input_args"]["does"]): t["seen_effect"] for t in traces} == expected


@pytest.mark.only("embedded")
def test_only_an_admins_upload_may_be_large(site, browser, customer):
    def refusal(sender, size):
        response = sender.post("/console/traces/", files={"file": b"x" * size})
        return response.json()["message"] if response.status_code == 413 else None

    with contextlib.closing(browser_of(site, customer)) as other:
        assert refusal(other, 2**20) == "A request may be at most 1 MiB."
    assert refusal(browser, 3 * 2**20) is None
    assert refusal(browser, 21 * 2**20) == "A request may be at most 21 MiB."
