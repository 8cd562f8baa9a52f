"""Writes made from a stale read must fail, whichever way the database orders them."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from threading import Barrier

import pytest
from django.db import connection

from demo import ledger
from demo.models import Order, Product, Quote, Refund, Stock
from demo.samples import catalog, customer_for, orders_of
from demo.suggestions import fill
from demo.tools import orders
from tests.demo.shopping import another_call, buy
from tools import ToolError

RACERS = 8


def read_twice(ctx, status):
    return [orders_of(ctx.user).filter(status=status).first() for _ in range(2)]


def race(function):
    """Run `function` from many threads at once, and count the runs that were not refused."""
    barrier = Barrier(RACERS)

    def run(_):
        barrier.wait()
        try:
            function()
        except ToolError as error:
            assert error.code == "CONFLICT"
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(RACERS) as pool:
        return sum(pool.map(run, range(RACERS)))


def test_a_cancelled_order_is_neither_cancelled_again_nor_redirected(ctx):
    first, stale = read_twice(ctx, "processing")
    ledger.cancel(order=first, key="first")
    with pytest.raises(ledger.Outdated):
        ledger.cancel(order=stale, key="second")
    with pytest.raises(ledger.Outdated):
        ledger.redirect(order=stale, address="2 Sample Road")
    assert first.refunds.count() == 1


def test_two_refunds_that_each_fit_cannot_both_be_paid(ctx):
    first, stale = read_twice(ctx, "delivered")
    ledger.refund(order=first, amount=Decimal(50), reason="")
    with pytest.raises(ledger.Outdated):
        ledger.refund(order=stale, amount=Decimal(50), reason="")
    assert first.refunds.count() == 1


def test_stock_that_has_gone_is_not_sold(ctx):
    customer, speaker = customer_for(ctx.user), catalog().get(name="Wireless Speaker")
    quote = Quote(product=speaker, quantity=2, unit_price=speaker.price)
    ledger.sell(customer=customer, quote=quote, key="first")
    with pytest.raises(ledger.Outdated):
        ledger.sell(customer=customer, quote=quote, key="second")
    assert Stock.objects.get(product=speaker).quantity == 1


def test_nothing_is_sold_at_another_price_than_the_quoted_one(ctx):
    customer, speaker = customer_for(ctx.user), catalog().get(name="Wireless Speaker")
    quote = Quote(product=speaker, quantity=1, unit_price=speaker.price)
    Product.objects.filter(pk=speaker.pk).update(price=60)
    with pytest.raises(ledger.Outdated):
        ledger.sell(customer=customer, quote=quote, key="first")
    assert Stock.objects.get(product=speaker).quantity == 3


@pytest.mark.django_db(transaction=True)
def test_a_crowd_on_first_use_gets_one_history_and_only_the_stock_there_is(ctx):
    assert race(lambda: buy(ctx, "speaker")) == 3
    assert Order.objects.count() == 5 + 3


@pytest.mark.django_db(transaction=True)
def test_simultaneous_cancellations_pay_once(ctx):
    order_id = fill(ctx.user, "{processing}")
    assert race(lambda: orders.cancel_order(another_call(ctx), order_id)) == 1
    assert Refund.objects.filter(order__status="cancelled").count() == 1
