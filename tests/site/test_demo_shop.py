"""The sample shop's rules, through a real `handrail demo`."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.support.replies import Reply, call


@pytest.fixture(scope="module")
def demo_site(start_site):
    with ExitStack() as stack:
        # A worker is not started by `demo`, so it has to be told about the shop.
        yield start_site(stack, command="demo", HANDRAIL_DEMO="1")


@pytest.fixture
def site(demo_site, model):
    model.otherwise = lambda request: Reply("There.")
    yield demo_site
    demo_site.hang_up()


def backstage(site, code):
    """Run code beside the site, as the shop's own staff might, and return what it printed."""
    imports = "from demo import carrier; from demo.models import *; "
    return site.run("shell", "--no-imports", "-c", imports + code).stdout.strip()


def card_for(chat, model, product, quantity=1, *beside):
    model.will_call("check_stock", product=product)
    model.will_call("get_quote", product=product, quantity=quantity)
    model.will(Reply(calls=[call("place_order", product=product, quantity=quantity), *beside]))
    return chat.says(f"Buy {quantity} {product}.").until_card()


def details(card):
    return {row["label"]: row["value"] for row in card["details"]}


def order_numbers(chat, tries, status):
    listed = tries(chat, "list_orders")["orders"]
    return [order["order_id"] for order in listed if order["status"] == status]


def test_an_order_needs_a_stock_check_and_a_quote_for_that_very_purchase(chat, tries):
    def must_come_first(name, **arguments):
        error = tries(chat, name, **arguments)["error"]
        assert error["code"] == "PRECONDITION_FAILED"
        return re.findall(r"\w+_\w+", error["suggestion"])

    both = ["check_stock", "get_quote"]
    assert must_come_first("place_order", product="mug", quantity=2) == both
    tries(chat, "check_stock", product="lamp")
    assert must_come_first("get_quote", product="mug", quantity=2) == ["check_stock"]
    tries(chat, "check_stock", product="Ceramic Mug")
    assert must_come_first("place_order", product="mug", quantity=2) == ["get_quote"]
    tries(chat, "get_quote", product="mugs", quantity=2)
    assert must_come_first("place_order", product="mug", quantity=3) == both
    assert must_come_first("place_order", product="lamp", quantity=2) == both
    assert chat.seen("card") == []

    placed = tries(chat, "place_order", product="mug", quantity=2)

    assert placed["total"] == details(chat.seen("card")[0])["Total"] == "$28.00"
    assert must_come_first("place_order", product="mug", quantity=2) == both


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("Product.objects.filter(name='Water Bottle').update(price=F('price') + 1)", "price"),
        ("Quote.objects.update(expires_at=timezone.now())", "expired"),
    ],
)
def test_a_quote_that_lapses_under_the_card_buys_nothing(site, chat, model, tries, change, reason):
    card = card_for(chat, model, "bottle")
    backstage(site, change)

    chat.person.approves(card)

    assert chat.until_ended() == "done"
    assert chat.card(card)["state"] == "failed"
    assert reason in model.results()[-1]["error"]["message"]
    assert len(tries(chat, "list_orders")["orders"]) == 5


def test_a_quote_cannot_be_replaced_under_its_card(chat, model):
    card = card_for(chat, model, "lamp", 1, call("get_quote", product="lamp", quantity=2))
    chat.person.approves(card)
    chat.until_ended()

    placed, replaced = model.results()[-2:]
    assert placed["total"] == details(card)["Total"]
    assert replaced["error"]["code"] == "PRECONDITION_FAILED"


def test_customers_racing_for_the_last_item_buy_it_once(site, model):
    chats = [site.person().starts(scene="products") for _ in range(4)]
    speakers = "Stock.objects.filter(product__name='Wireless Speaker')"
    backstage(site, f"from demo.samples import catalog; catalog(); {speakers}.update(quantity=1)")
    cards = {chat: card_for(chat, model, "speaker") for chat in chats}

    with ThreadPoolExecutor(len(chats)) as pool:
        list(pool.map(lambda chat: chat.person.approves(cards[chat]), chats))

    assert {chat.until_ended() for chat in chats} == {"done"}
    states = sorted(chat.card(card)["state"] for chat, card in cards.items())
    assert states == ["failed", "failed", "failed", "succeeded"]
    sold = "Order.objects.filter(status='processing', lines__product__name='Wireless Speaker')"
    assert backstage(site, f"print({sold}.count(), {speakers}.get().quantity)") == "1 0"


def test_only_a_refund_above_200_dollars_waits_for_staff(chat, tries):
    small, large = order_numbers(chat, tries, "delivered")

    assert tries(chat, "request_refund", order_id=small)["refunded"] == "$77.00"
    assert tries(chat, "request_refund", order_id=large)["status"] == "awaiting_staff"

    assert "above $200.00" in chat.seen("card")[-1]["note"]
    assert order_numbers(chat, tries, "delivered") == [large]


def test_tracking_fails_while_the_carrier_is_down(site, chat, admin, tries):
    [shipped] = order_numbers(chat, tries, "shipped")

    backstage(site, "carrier.set_down(True); carrier.set_down(True)")
    error = tries(chat, "track_shipment", order_id=shipped)["error"]
    assert (error["code"], error["alternatives"]) == ("UNAVAILABLE", ["get_order"])
    assert max(trace["retry_count"] for trace in admin.traces(chat)) == 2
    assert tries(chat, "get_order", order_id=shipped)["status"] == "shipped"

    backstage(site, "carrier.set_down(False)")
    assert tries(chat, "track_shipment", order_id=shipped)["carrier"] == "Sample Post"
