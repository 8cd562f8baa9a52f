import re

import pytest

from demo.models import Order, Stock
from demo.suggestions import fill
from demo.tools import account, checkout, orders, products, returns
from tests.demo.shopping import another_call, buy
from tools import ToolError
from tools.registry import registry


def number(ctx, status):
    return fill(ctx.user, f"{{{status}}}")


def left(ctx, product):
    return products.check_stock(ctx, product)["left"]


def refusal(function, *arguments, **named):
    with pytest.raises(ToolError) as caught:
        function(*arguments, **named)
    return caught.value


# Each write on an order: the tool, the state it needs, and its other arguments.
ORDER_WRITES = [
    ("cancel_order", "processing", {}),
    ("change_order_address", "processing", {"address": "2 Sample Road"}),
    ("request_refund", "delivered", {}),
    ("claim_compensation", "delivered", {"amount": 5}),
]


@pytest.mark.parametrize(
    "spelling", ["ORD-{}", "ord-{}", "#{}", "{}", " Order #ORD {} ", "ORD{}", "ＯＲＤ－{}"]
)
def test_an_order_is_found_however_its_number_is_typed(ctx, spelling):
    shipped = number(ctx, "shipped")
    found = orders.track_shipment(ctx, spelling.format(shipped.removeprefix("ORD-")))
    assert (found["order_id"], found["status"]) == (shipped, "shipped")
    assert "expected_on" in found


@pytest.mark.parametrize("order_id", ["", "ORD-", "1", "9" * 40, "ORD-1001 or 1002", "\x00"])
def test_a_malformed_number_is_not_found(ctx, order_id):
    assert refusal(orders.get_order, ctx, order_id).code == "NOT_FOUND"


@pytest.mark.parametrize(
    ("name", "status", "extra"),
    [*ORDER_WRITES, ("get_order", "shipped", {}), ("track_shipment", "shipped", {})],
)
def test_another_customers_order_does_not_exist(ctx, stranger, name, status, extra):
    tool = registry.tools[name]
    for function in filter(None, (tool.function, tool.details)):
        assert refusal(function, stranger, number(ctx, status), **extra).code == "NOT_FOUND"


def test_lists_hold_only_the_customers_own_orders(ctx, stranger):
    own = {order["order_id"] for order in orders.list_orders(ctx)["orders"]}
    theirs = orders.list_orders(stranger)["orders"] + account.list_refunds(stranger)["refunds"]
    assert (len(own), len(theirs)) == (5, 6)
    assert own.isdisjoint(row["order_id"] for row in theirs)


@pytest.mark.parametrize(("name", "_status", "extra"), ORDER_WRITES)
def test_a_shipped_order_gets_no_card_and_no_write(ctx, name, _status, extra):
    tool = registry.tools[name]
    for function in (tool.function, tool.details):
        assert refusal(function, ctx, number(ctx, "shipped"), **extra).code == "CONFLICT"


def test_cancelling_pays_back_what_the_card_said_and_restocks_once(ctx):
    order_id, before = number(ctx, "processing"), left(ctx, "notebook")
    card = orders.describe_cancellation(ctx, order_id)
    assert card == {"Items": "1 x Desk Lamp, 3 x Dotted Notebook", "Refund": "$67.50"}

    assert orders.cancel_order(ctx, order_id)["refunded"] == "$67.50"

    assert refusal(orders.cancel_order, ctx, order_id).code == "CONFLICT"
    assert orders.get_order(ctx, order_id)["status"] == "cancelled"
    assert left(ctx, "notebook") == before + 3


def test_redirecting_changes_one_order(ctx):
    order_id = number(ctx, "processing")
    orders.change_order_address(ctx, order_id, "2 Sample Road")
    assert [o.number for o in Order.objects.filter(address="2 Sample Road")] == [order_id]


def test_compensation_and_refund_together_never_exceed_the_total(ctx):
    order_id = number(ctx, "delivered")
    returns.claim_compensation(another_call(ctx), order_id, 70)
    assert "$7.00" in refusal(returns.claim_compensation, ctx, order_id, 8).message
    assert returns.request_refund(ctx, order_id, "Broken")["refunded"] == "$7.00"
    assert refusal(returns.request_refund, ctx, order_id).code == "CONFLICT"
    assert orders.get_order(ctx, order_id)["refunded"] == "$77.00"


def test_buying_takes_stock_and_ships_to_the_saved_address(ctx):
    account.update_address(ctx, "3 Sample Way")
    placed = buy(ctx, "wireless speakers", 3)
    assert placed["total"] == "$177.00"
    assert orders.get_order(ctx, placed["order_id"])["will_ship_to"] == "3 Sample Way"
    assert products.check_stock(ctx, "speaker")["status"] == "sold out"


def test_more_than_the_stock_cannot_be_bought(ctx):
    for function in (checkout.get_quote, checkout.describe_purchase, checkout.place_order):
        assert "Only 3" in refusal(function, ctx, "speaker", 4).message
    assert Stock.objects.get(product__name="Wireless Speaker").quantity == 3


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("wireless", "INVALID_ARGUMENTS"),
        ("wireless mouse", "NOT_FOUND"),
        ("laptop", "NOT_FOUND"),
        ("", "NOT_FOUND"),
    ],
)
def test_a_near_miss_is_not_sold(ctx, name, code):
    assert refusal(buy, ctx, name).code == code


@pytest.mark.parametrize(("query", "found"), [("kitchen products", 3), ("", 9), ("bicycles", 0)])
def test_search(ctx, query, found):
    assert len(products.search_products(ctx, query)["products"]) == found


def test_a_long_order_list_says_what_it_left_out(ctx):
    for _ in range(5):
        newest = buy(ctx, "mug")
    listed = orders.list_orders(ctx)
    assert listed["orders"][0]["order_id"] == newest["order_id"]
    assert (len(listed["orders"]), listed["older_orders_not_shown"]) == (8, 2)


def test_account_changes_touch_only_the_customer(ctx, stranger):
    before = account.get_account(stranger)
    account.update_phone(ctx, "555-0199")
    account.set_newsletter(ctx, True)
    account.update_address(ctx, "3 Sample Way")
    assert refusal(account.update_phone, ctx, "call me").code == "INVALID_ARGUMENTS"
    assert account.get_account(ctx) == {
        "address": "3 Sample Way",
        "phone": "555-0199",
        "newsletter": "subscribed",
    }
    assert account.get_account(stranger) == before


@pytest.mark.parametrize(
    ("name", "status", "arguments"),
    [
        *ORDER_WRITES,
        ("place_order", None, {"product": "mug", "quantity": 2}),
        ("update_address", None, {"address": "3 Sample Way"}),
        ("update_phone", None, {"phone": "555-0199"}),
    ],
)
def test_a_card_and_its_receipt_have_every_value_they_name(ctx, name, status, arguments):
    tool = registry.tools[name]
    arguments = arguments | ({"order_id": number(ctx, status)} if status else {})
    checkout.get_quote(ctx, "mug", 2)
    assert all(tool.details(ctx, **arguments).values())
    result = tool.function(ctx, **arguments)
    assert set(re.findall(r"\{(\w+)\}", tool.spec.title + tool.spec.effect)) <= set(arguments)
    assert set(re.findall(r"\{(\w+)\}", tool.spec.receipt)) <= set(arguments | result)
