"""Plays shop conversations to the local model, and prints them with a score for its calls.

    python -m tests.demo.measure_local_model [examples] [others]

Calls are scored by rule. Whether an answer is true to its result is for the reader to judge.
"""

import json
import os
import statistics
import sys
import time

import django
from django.core.management import call_command
from openai import OpenAI

from agent.prompt import instructions
from demo.local_model import LocalModel
from tools import ToolContext, ToolError
from tools.registry import registry

# A conversation is a scene and its requests: the text, the tool wanted and values it must be given.
# The card is rejected when the text starts with "!".
CONVERSATIONS = {
    "examples": [
        ("orders", [
            ("Where is my order {shipped}?", "get_order", "{shipped}"),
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
            ("has {processing} shipped yet", "get_order", "{processing}"),
            ("!I don't need it any more, cancel it", "cancel_order", "{processing}"),
            ("Send {processing} to 9 Mock Lane instead", "change_order_address", "9 Mock Lane"),
        ]),
        ("orders", [
            ("Please cancel {delivered}", "cancel_order", "{delivered}"),
            ("When will ORD-9999 arrive?", "get_order", "9999"),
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
        ("account", [
            ("My new phone number is 555-0142", "update_phone", "555-0142"),
            ("Stop sending me the newsletter", "set_newsletter", "false"),
            ("Have I been refunded before?", "list_refunds"),
            ("What address do you have for me?", "get_account"),
        ]),
    ],
}  # fmt: skip


class Chat:
    def __init__(self, environment, scene_name, user):
        self.client = OpenAI(
            base_url=environment["OPENAI_BASE_URL"], api_key=environment["OPENAI_API_KEY"]
        )
        self.options = json.loads(environment["HANDRAIL_MODEL_OPTIONS"])
        self.context = ToolContext(user, "measurement", "measurement")
        scene = next(scene for scene in registry.scene_specs() if scene.name == scene_name)
        fields = {"name", "description", "parameters"}
        self.tools = [
            {"type": "function", "function": registry.tools[name].spec.model_dump(include=fields)}
            for name in sorted(scene.tools)
        ]
        self.messages = [{"role": "system", "content": instructions(scene, "UTC")}]

    def say(self, text):
        """Play one turn, and return the calls made in it."""
        print(f"> {text}")
        self.messages.append({"role": "user", "content": text.removeprefix("!")})
        calls = []
        for _ in range(3):
            response = self.client.chat.completions.create(
                model="local", messages=self.messages, tools=self.tools, extra_body=self.options
            )
            reply = response.choices[0].message
            self.messages.append(reply.model_dump(exclude_none=True))
            if not reply.tool_calls:
                print(f"  {reply.content!r}")
                break
            for call in reply.tool_calls:
                calls.append(call.function)
                result = self.run(call.function, reject=text.startswith("!"))
                print(f"  {call.function.name} {call.function.arguments} -> {result}")
                self.messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        return calls

    def run(self, call, *, reject):
        tool = registry.tools[call.name]
        try:
            if reject and tool.spec.writes:
                raise ToolError("REJECTED", "The customer rejected this action.")
            result = tool.function(
                self.context, **tool.signature.bind(json.loads(call.arguments), self.context)
            )
        except ToolError as error:
            result = {"error": error.as_json()}
        return json.dumps(result, separators=(",", ":"))


def is_right(calls, tool, values):
    if [call.name for call in calls] != ([tool] if tool else []):
        return False
    return all(value.lower() in calls[0].arguments.lower() for value in values)


def measure(environment, name):
    # Models can be imported only after django.setup().
    import demo.tools  # noqa: F401
    from accounts.models import User
    from demo.suggestions import fill

    scores, seconds = [], []
    for number, (scene, requests) in enumerate(CONVERSATIONS[name]):
        user = User.objects.create(username=f"{name}-{number}")
        chat = Chat(environment, scene, user)
        filled = [[part and fill(user, part) for part in request] for request in requests]
        for text, tool, *values in filled:
            started = time.monotonic()
            scores.append(is_right(chat.say(text), tool, values))
            seconds.append(time.monotonic() - started)
            print(f"  {'right' if scores[-1] else 'WRONG'}, {seconds[-1]:.1f} s")
    print(
        f"{name}: {sum(scores)} of {len(scores)} right; a turn takes "
        f"{statistics.median(seconds):.1f} s (median), {max(seconds):.1f} s at most"
    )


def main():
    model = LocalModel(os.environ.get("HANDRAIL_LOCAL_MODEL"))
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    call_command("migrate", verbosity=0)
    try:
        model.start(lambda sentence, fraction: None)
        for name in sys.argv[1:] or CONVERSATIONS:
            measure(model.environment(), name)
    finally:
        model.stop()


if __name__ == "__main__":
    main()
