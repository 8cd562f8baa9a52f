"""Plays shop conversations to a real `handrail demo`, and scores the local model's calls.

    python -m tests.demo.measure_local_model [SET[:SCENE] ...]

Calls are scored by rule. Whether an answer is true to its result is for the reader to judge.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from tests.support.people import ENDED
from tests.support.site import Site, wait_until

# A conversation is a scene and its requests: the text, the tool wanted and values it must be given.
# The card is rejected when the text starts with "!".
CONVERSATIONS = {
    "examples": [
        ("orders", [
            ("Where is my order {shipped}?", "track_shipment", "{shipped}"),
            ("Cancel order {processing}", "cancel_order", "{processing}"),
            ("Show me all my orders", "list_orders"),
        ]),
        ("returns", [
            ("!Refund order {delivered}, it arrived broken", "request_refund", "{delivered}"),
            ("What is your return policy?", "get_return_policy"),
            ("Show me all my orders", "list_orders"),
        ]),
        ("products", [
            ("Is the desk lamp in stock?", "check_stock", "lamp"),
            ("Search for kitchen products", "search_products", "kitchen"),
            ("I want to buy 2 ceramic mugs", "place_order", "mug", "2"),
        ]),
        ("account", [
            ("Show my account details", "get_account"),
            ("!Change my address to 22 Example Road, Sampleville", "update_address", "22 Example"),
            ("Subscribe me to the newsletter", "set_newsletter", "true"),
        ]),
    ],
    "others": [
        ("orders", [
            ("Good morning!", None),
            ("has {processing} shipped yet", "track_shipment", "{processing}"),
            ("!I don't need it any more, cancel it", "cancel_order", "{processing}"),
            ("Send {processing} to 9 Mock Lane instead", "change_order_address", "9 Mock Lane"),
        ]),
        ("orders", [
            ("Please cancel {delivered}", "cancel_order", "{delivered}"),
            ("When will ORD-9999 arrive?", "track_shipment", "9999"),
            ("Thank you so much", None),
        ]),
        ("returns", [
            ("I'd like my money back for {shipped}", "request_refund", "{shipped}"),
            ("Then I want to return {delivered}, wrong colour", "request_refund", "{delivered}"),
        ]),
        ("returns", [
            ("Are returns free?", "get_return_policy"),
            ("!I want $10 compensation for {delivered}", "claim_compensation", "{delivered}", "10"),
            ("That was really useful, have a lovely weekend", None),
        ]),
        ("products", [
            ("How much is the backpack?", "get_product", "backpack"),
            ("Order me a coffee grinder", "place_order", "grinder"),
            ("How many speakers do you have left?", "check_stock", "speaker"),
            ("Do you sell bicycles?", "search_products", "bicycle"),
        ]),
        ("products", [
            ("Any water bottles in stock?", "check_stock", "bottle"),
            ("I'll take three notebooks please", "place_order", "notebook", "3"),
        ]),
        ("account", [
            ("My new phone number is 555-0142", "update_phone", "555-0142"),
            ("Stop sending me the newsletter", "set_newsletter", "false"),
            ("Have I been refunded before?", "list_refunds"),
            ("What address do you have for me?", "get_account"),
        ]),
    ],
}  # fmt: skip
# The chat suggests these only while it is empty, so each is a new customer's first message.
CONVERSATIONS["examples"] = [
    (scene, [request]) for scene, requests in CONVERSATIONS["examples"] for request in requests
]

SECONDS = 300
# A purchase may go straight to its steps, and rightly stops at one that finds too little stock.
CHECKOUT = {"check_stock", "get_quote", "place_order"}


def play(chat, text):
    """Play one turn, deciding its card, and return how it ended."""
    chat.says(text.removeprefix("!"))
    while True:
        frame = chat.next(SECONDS)
        kind, state = frame["type"], frame["data"].get("state")
        if kind == "card" and state == "awaiting_user":
            chat.person.decides(frame["data"], "reject" if text.startswith("!") else "approve")
        elif kind == "turn" and state in ENDED:
            return state


def is_right(calls, tool, values):
    names = [call["tool_name"] for call in calls]
    if tool == "place_order":
        ended = calls and (calls[-1]["error"] or {}).get("code") in ("CONFLICT", "REJECTED")
        fits = set(names) <= CHECKOUT and (ended or names[-1:] == [tool])
    else:
        fits = names == ([tool] if tool else [])
    return bool(fits) and all(
        value.lower() in json.dumps(calls[-1]["input_args"]).lower() for value in values
    )


def order_numbers(site, customer):
    """What the suggestions' placeholders stand for. It also gives the customer their orders."""
    code = (
        "from accounts.models import User; from demo.suggestions import fill; "
        f"user = User.objects.get(username={customer.username!r}); "
        "print(fill(user, '{shipped} {processing} {delivered}'))"
    )
    numbers = site.run("shell", "--no-imports", "-c", code, HANDRAIL_DEMO="1").stdout.split()
    return dict(zip(("shipped", "processing", "delivered"), numbers, strict=True))


def measure(site, admin, choice):
    name, _, only = choice.partition(":")
    scores, seconds = [], []
    for scene, requests in CONVERSATIONS[name]:
        if only not in ("", scene):
            continue
        chat = (customer := site.person()).starts(scene=scene)
        numbers, seen = order_numbers(site, customer), set()
        for request in requests:
            text, tool, *values = (part and part.format(**numbers) for part in request)
            started = time.monotonic()
            state = play(chat, text)
            seconds.append(time.monotonic() - started)
            calls = [call for call in admin.traces(chat) if call["id"] not in seen]
            calls.sort(key=lambda call: call["created_at"])
            seen |= {call["id"] for call in calls}
            scores.append(state == "done" and is_right(calls, tool, values))
            print(f"> {text}")
            for call in calls:
                outcome = call["error"]["message"] if call["error"] else call["result"]
                print(f"  {call['tool_name']} {call['input_args']} -> {outcome}")
            print(f"  {chat.texts()[-1:]}")
            print(f"  {'right' if scores[-1] else 'WRONG'}, {seconds[-1]:.1f} s", flush=True)
    print(
        f"{choice}: {sum(scores)} of {len(scores)} right; a turn takes "
        f"{statistics.median(seconds):.1f} s (median), {max(seconds):.1f} s at most"
    )


def main():
    no_model = SimpleNamespace(url="")
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(Path(folder), no_model, command="demo", HANDRAIL_MODEL="") as site,
    ):
        admin = site.person("admin")
        wait_until(lambda: admin.api.get("model/").json()["state"] != "loading", 3600, "the model")
        assert "The model is ready." in site.log(), site.log()
        for choice in sys.argv[1:] or CONVERSATIONS:
            measure(site, admin, choice)


if __name__ == "__main__":
    main()
