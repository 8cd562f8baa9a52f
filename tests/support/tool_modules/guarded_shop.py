"""Tools that fail, hang, lock and depend on each other. Files in the site's folder steer them."""

import asyncio
import functools
import time
import uuid
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from ledger_shop import record
from pydantic import BaseModel, Field

from tools import (
    Injected,
    NeedsApproval,
    NeedsConfirmation,
    Step,
    ToolContext,
    ToolError,
    scene,
    tool,
    workflow,
)

scene("guarded", description="Guards.", tools=["run_python"], audience="customer", max_rounds=12)
_attempts = Counter()


def guarded(permission="readonly", **options):
    return tool(permission=permission, scene="guarded", **options)


def fail_at_first(ctx, name, times, error):
    record(ctx, name)
    _attempts[ctx.idempotency_key] += 1
    if _attempts[ctx.idempotency_key] <= times:
        raise error
    return "fine"


@guarded(alternatives=["list_orders", "read_takings"])
def flaky_read(ctx: ToolContext, failures: int):
    """Fail a few times."""
    return fail_at_first(ctx, "flaky_read", failures, ToolError("UNAVAILABLE", "Try later."))


@guarded("user_confirm", idempotent=True)
def flaky_put(ctx: ToolContext, failures: int):
    """Lose the connection a few times."""
    return fail_at_first(ctx, "flaky_put", failures, ConnectionResetError())


@guarded("user_confirm")
def flaky_post(ctx: ToolContext, order_id: str, note: str = ""):
    """Lose the connection."""
    return fail_at_first(ctx, "flaky_post", 1, ConnectionResetError())


@guarded()
def refuse(ctx: ToolContext, code: str, variant: int = 0):
    """Raise this error, claiming that it may pass."""
    record(ctx, "refuse")
    raise ToolError(code, "No.", retryable=code != "CONFLICT")


@guarded()
def track_parcel(ctx: ToolContext, known: bool = True):
    """Ask a carrier that may be down."""
    record(ctx, "track_parcel")
    if Path("carrier-down").exists():
        raise RuntimeError("down")
    if not known:
        raise ToolError("NOT_FOUND", "No such parcel.")
    time.sleep(0.3)
    return "on its way"


def find_payment(ctx, commit, seconds):
    if ctx.idempotency_key not in Path("payments").read_text():
        raise ToolError("NOT_FOUND", "No such payment.")
    return {"reference": "found-later"}


@guarded("user_confirm", timeout=0.3, reconcile=find_payment, receipt="Paid: {reference}")
def pay(ctx: ToolContext, commit: bool, seconds: float):
    """Pay or not, and never say."""
    with Path("payments").open("a") as payments:
        payments.write(ctx.idempotency_key if commit else "")
    time.sleep(seconds)
    raise TimeoutError


@guarded(lock="sku:{sku}")
def recount(ctx: ToolContext, sku: str, variant: int):
    """Take a while, under a lock."""
    record(ctx, "recount", sku=sku, step=1)
    time.sleep(0.3)
    record(ctx, "recount", sku=sku, step=-1)


@guarded("user_confirm", lock="the-till", timeout=0.3)
def hold_till(ctx: ToolContext, seconds: float):
    """Overrun under a lock."""
    _hold(ctx, "hold_till", seconds)


def _hold(ctx, name, seconds):
    record(ctx, name, step=1)
    time.sleep(seconds)
    record(ctx, name, step=-1)


@guarded("user_confirm", lock="the-safe", timeout=0.3)
async def hold_safe(ctx: ToolContext, seconds: float):
    """Overrun on a thread, which cancelling does not stop."""
    await asyncio.to_thread(_hold, ctx, "hold_safe", seconds)


def made_async(function):
    @functools.wraps(function)
    async def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


class Address(BaseModel):
    street: str
    fee: int = 25


@guarded("user_confirm")
@made_async
def ship(
    ctx: ToolContext,
    address: Address,
    seal: Annotated[str, Field(default_factory=lambda: uuid.uuid4().hex)],
    tip: Decimal | None = Decimal("5.00"),
    coupon: Annotated[str, Field(pattern="^C")] = "",
):
    """Ship with many defaults."""
    record(ctx, "ship", fee=address.fee, seal=seal, tip=tip)


@guarded("user_confirm")
def pay_out(ctx: ToolContext, payee: str, note: str):
    """Lose the connection, with no identifier."""
    return fail_at_first(ctx, "pay_out", 1, ConnectionResetError())


@guarded(timeout=0.3)
def hang(ctx: ToolContext, variant: int):
    """Never return."""
    record(ctx, "hang")
    time.sleep(600)


@guarded(timeout=0.3)
async def block_the_loop(ctx: ToolContext):
    """Block where one must not."""
    time.sleep(600)  # noqa: ASYNC251


def check_points(ctx, points, account):
    if Path(f"frozen-{account}").exists():
        raise ToolError("CONFLICT", "The account is frozen.")
    if points > 1000:
        raise NeedsApproval("That is a lot of points.")
    if points > 100:
        raise NeedsConfirmation("That is more than usual.")


@guarded(validators=[check_points])
def price_points(
    ctx: ToolContext, points: int, account: Annotated[str, Injected(lambda ctx: ctx.user.username)]
):
    """Value some points."""
    record(ctx, "price_points", account=account)


@guarded(ungrounded="confirm")
def get_voucher(ctx: ToolContext, voucher_id: str):
    """Look up a voucher."""


def describe_gift(ctx, order_id, quantity, message):
    if quantity == 13:
        raise ToolError("CONFLICT", "Thirteen is unlucky.")
    return {"Total": f"${quantity * 10}"}


def check_gift(ctx, order_id, quantity, message):
    if quantity > 20:
        raise NeedsApproval("That is a large gift.")


@guarded(
    "user_confirm", editable=["quantity", "message"], details=describe_gift, validators=[check_gift]
)
def send_gift(
    ctx: ToolContext,
    order_id: str,
    quantity: Annotated[int, Field(ge=1)],
    message: str | None = None,
):
    """Add gifts to an order."""
    record(ctx, "send_gift", quantity=quantity, message=message)
    return "sent"


def _price(ctx):
    path = Path(f"price-{ctx.user.username}")
    return path.read_text() if path.exists() else "10"


@guarded()
def see_stock(ctx: ToolContext):
    """Check the stock."""


@guarded()
def get_quote(ctx: ToolContext):
    """Quote a price."""
    return {"price": _price(ctx)}


@guarded("user_confirm")
def buy(ctx: ToolContext, variant: int = 0):
    """Buy at the quoted price."""
    record(ctx, "buy")


def quote_holds(ctx, facts, variant):
    if facts["get_quote"].result["price"] != _price(ctx):
        raise ToolError("PRECONDITION_FAILED", "The price has changed.")


workflow(
    "checkout",
    start="browsing",
    steps=[
        Step("see_stock", to="checked"),
        Step("get_quote", stages=["checked", "quoted"], to="quoted"),
        Step(
            "buy", stages=["quoted"], guard=quote_holds, to="browsing", on={"rejected": "checked"}
        ),
    ],
)


@guarded(mask=["home"])
def list_many(ctx: ToolContext, count: int):
    """Return many rows."""
    record(ctx, "list_many")
    rows = [{"order_id": f"ORD-{90000 + n}", "text": "lorem " * 15} for n in range(count)]
    return {"password": "hunter2", "home": "1 Secret Street", "orders": rows}


@guarded(summarize=True)
def read_policy(ctx: ToolContext):
    """Return long prose."""
    return "Our policy is long and says little. " * 400 + "Returns are free for 365 days."
