import pytest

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
