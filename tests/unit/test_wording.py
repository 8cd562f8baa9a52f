import pytest

from agent.asks_for_person import asks_for_person
from approvals.typed_consent import is_bare_yes
from tools.wording import as_text, fill, humanize


@pytest.mark.parametrize("text", ["yes", "OK!", "yes please", "Yes, go ahead.", "好的，确认", "Sí"])
def test_a_bare_yes(text):
    assert is_bare_yes(text)


@pytest.mark.parametrize("text", ["no", "yes, but store credit", "不确认", "thanks", "yes 2", "?"])
def test_not_a_bare_yes(text):
    assert not is_bare_yes(text)


def test_a_card_shows_values_in_full_with_nothing_hidden():
    lines = [{"sku": "A", "gift": False, "tags": ["x", "y"]}, {"count": 0}]

    assert as_text(lines) == "Sku: A, Gift: No, Tags: (x, y)\nCount: 0"
    assert as_text("12\u202e34") == "12<U+202E>34"
    assert humanize("paymentMethodId") == "Payment method ID"
    assert fill("{a} {a.__class__} {missing}", {"a": "{a}"}) == "{a} {a.__class__} —"


@pytest.mark.parametrize(
    "text",
    [
        "human",
        "Agent, please!",
        "Can I speak with someone?",
        "This is not working. I want a real person",
        "I’d like a human agent now",
        "put me through to customer service",
        "转人工",
        "我要找人工客服",
    ],
)
def test_a_request_for_a_person(text):
    assert asks_for_person(text)


@pytest.mark.parametrize(
    "text",
    [
        "Are you a real person?",
        "I don't want to talk to a human",
        "I need a human hair wig",
        "My travel agent booked it",
        "Please transfer this to someone else's card",
        "If it fails, connect me to an agent",
        "不要转人工",
        "你是人工智能吗",
    ],
)
def test_not_a_request_for_a_person(text):
    assert not asks_for_person(text)
