"""What the sample customer says, and what the scripted assistant does about it.

The words are English only, like the tools' results that they repeat.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from approvals.decisions import Decision
from conversations.models import Reason
from demo.history.playing import Play
from tools import ToolError

Orders = Mapping[str, str]
"""The number of the customer's newest order in each state."""


def _tracking(play: Play, orders: Orders, attempts: int = 1) -> None:
    play.asks(f"Where is my order {orders['shipped']}?", "orders")
    call = play.proposes("track_shipment", order_id=orders["shipped"])
    found = play.runs(call, attempts=attempts)
    play.answers(f"It is with {found['carrier']}, and should arrive on {found['expected_on']}.")


def _tracking_after_a_retry(play: Play, orders: Orders) -> None:
    _tracking(play, orders, attempts=2)


def _carrier_is_down(play: Play, orders: Orders) -> None:
    error = ToolError("UNAVAILABLE", "The carrier's tracking service is not answering.")
    play.asks(f"Has order {orders['shipped']} left yet?", "orders")
    for _try in range(3):
        call = play.proposes("track_shipment", order_id=orders["shipped"])
        play.runs(call, attempts=3, error=error)
    play.assistant_gives_up(Reason.RETRIES)
    play.staff_replies("I have rung the carrier, and your parcel is on its way.")


def _order_details(play: Play, orders: Orders) -> None:
    play.asks(f"What was in order {orders['delivered']}?", "orders")
    found = play.uses("get_order", order_id=orders["delivered"])
    play.answers(f"It had {found['items']}, for {found['total']}.")


def _invented_order(play: Play, orders: Orders) -> None:
    play.asks("What did my last order come to?", "orders")
    play.proposes("get_order", order_id="ORD-1234")
    latest = play.uses("list_orders")["orders"][0]["order_id"]
    play.answers(f"Order {latest} came to {play.uses('get_order', order_id=latest)['total']}.")


def _cancellation(play: Play, orders: Orders) -> None:
    play.asks(f"Please cancel order {orders['processing']}", "orders")
    found = play.uses("cancel_order", order_id=orders["processing"])
    play.answers(f"It is cancelled, and {found['refunded']} is on its way back to you.")


def _second_thoughts(play: Play, orders: Orders) -> None:
    play.asks(f"I am not sure that I still want order {orders['processing']}", "orders")
    play.clicks(play.proposes("cancel_order", order_id=orders["processing"]), Decision.REJECT)
    play.answers("I have left the order as it is.")


def _refund(play: Play, orders: Orders) -> None:
    play.asks(f"Order {orders['delivered']} arrived broken. Can I send it back?", "returns")
    play.uses("get_return_policy")
    found = play.uses("request_refund", order_id=orders["delivered"], reason="It arrived broken")
    play.answers(f"Yes. {found['refunded']} will be with you within 5 working days.")


def _refund_routed_wrongly(play: Play, orders: Orders) -> None:
    play.asks(f"Has the money for order {orders['delivered']} come back?", "orders")
    play.uses("list_refunds")
    play.answers("There has been no refund on that order.")


def _browsing(play: Play, orders: Orders) -> None:
    play.asks("What do you sell?", "products")
    play.uses("search_products", query="")
    play.answers("We have things for the kitchen, the office and travel, and audio gear.")


def _purchase(play: Play, orders: Orders) -> None:
    play.asks("I would like two ceramic mugs", "products")
    play.uses("check_stock", product="Ceramic Mug")
    play.uses("get_quote", product="Ceramic Mug", quantity=2)
    found = play.uses("place_order", product="Ceramic Mug", quantity=2)
    play.answers(f"Your order of {found['items']} is placed, for {found['total']}.")


def _not_sold(play: Play, orders: Orders) -> None:
    play.asks("How much is a bicycle pump?", "products")
    play.uses("get_product", product="bicycle pump")
    play.answers("I am sorry, we do not sell those.")


def _wrong_argument(play: Play, orders: Orders) -> None:
    play.asks("Is the desk lamp in stock?", "products")
    play.proposes("check_stock", name="Desk Lamp")
    play.answers(f"Yes, {play.uses('check_stock', product='Desk Lamp')['left']} are left.")


def _person(play: Play, orders: Orders) -> None:
    play.asks("Can I talk to a person, please?")
    play.staff_replies("Hello, how can I help?")


def _voucher(play: Play, orders: Orders, text: str = "What is left on voucher GIFT-7310?") -> None:
    play.asks(text, "vouchers")
    play.answers(f"It has {play.uses('get_voucher', voucher_id='GIFT-7310')['left']} left.")


def _invented_voucher(play: Play, orders: Orders) -> None:
    play.asks("How much is left on my gift voucher?", "vouchers")
    play.proposes("get_voucher", voucher_id="GIFT-1234")
    play.answers("What is the code on your voucher?")
    _voucher(play, orders, "The code on the back is GIFT-7310")


def _voucher_routed_wrongly(play: Play, orders: Orders) -> None:
    play.asks("How much store credit is on GIFT-5582?", "account")
    play.answers(f"It has {play.uses('get_voucher', voucher_id='GIFT-5582')['left']} left.")


class Episode(NamedTuple):
    play: Callable[[Play, Orders], None]
    times: tuple[int, int]
    """How often it happens before the sample publish, and after it."""


EPISODES = [
    Episode(_tracking, (24, 22)),
    Episode(_tracking_after_a_retry, (3, 4)),
    Episode(_carrier_is_down, (1, 2)),
    Episode(_order_details, (8, 24)),
    Episode(_invented_order, (14, 0)),
    Episode(_cancellation, (7, 6)),
    Episode(_second_thoughts, (2, 2)),
    Episode(_refund, (5, 6)),
    Episode(_refund_routed_wrongly, (0, 2)),
    Episode(_browsing, (12, 21)),
    Episode(_purchase, (8, 8)),
    Episode(_not_sold, (3, 2)),
    Episode(_wrong_argument, (2, 2)),
    Episode(_person, (3, 2)),
    Episode(_voucher, (4, 0)),
    Episode(_invented_voucher, (10, 12)),
    Episode(_voucher_routed_wrongly, (0, 12)),
]
