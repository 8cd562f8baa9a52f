"""The four kinds of write, which differ only in what they declare. The site loads this module."""

import os
import time
import uuid
from pathlib import Path

from benchmarks.faults.ledger import Ledger
from benchmarks.faults.script import IDEMPOTENT, LOCKED, PLAIN, RECONCILED
from tools import ToolContext, ToolError, tool

ledger = Ledger(Path(os.environ["TEST_LEDGER"]))


def _declare(name: str, **options: object) -> None:
    @tool(permission="user_confirm", name=name, title=name, **options)
    def pay(ctx: ToolContext, payment_id: str, account: str, amount: int, ms: int) -> str:
        """Pay an amount into an account."""
        run = uuid.uuid4().hex
        given = {"payment_id": payment_id, "account": account, "amount": amount, "ms": ms}
        ledger.append(
            "started",
            run=run,
            tool=name,
            user=ctx.user.username,
            key=ctx.idempotency_key,
            arguments={field: str(value) for field, value in given.items()},
        )
        try:
            # The money moves half way through, so a kill can land on either side of it.
            time.sleep(ms / 2000)
            if not amount:
                raise ToolError("NOT_FOUND", "There is nothing to pay.", retryable=False)
            ledger.append("paid", run=run)
            time.sleep(ms / 2000)
        finally:
            ledger.append("ended", run=run)
        return "paid"


def _look_up(ctx: ToolContext, **arguments: object) -> str:
    if not any(run.key == ctx.idempotency_key and run.paid for run in ledger.runs()):
        raise ToolError("NOT_FOUND", "No such payment was made.")
    return "paid"


_declare(PLAIN)
_declare(IDEMPOTENT, idempotent=True)
_declare(LOCKED, lock="account:{account}")
_declare(RECONCILED, reconcile=_look_up)
