import logging
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any
from uuid import UUID

from celery import current_app

logger = logging.getLogger(__name__)

TASK_NAME = "handrail.run_call"
_REST_SECONDS = 1

# A broker that hangs holds up this thread, and not a request or a turn.
_sender = ThreadPoolExecutor(1, thread_name_prefix="dispatch")
_resting_until = 0.0


def dispatch(call_id: UUID, countdown: float | None = None) -> None:
    """Tell a worker to look at a call. If the message is lost, the sweep sends another."""
    try:
        _sender.submit(_send, str(call_id), countdown)
    except RuntimeError:  # The process is ending.
        logger.info("Call %s is left to the sweep.", call_id)


@cache
def _producer() -> Any:
    """The sending thread's own, which spares each task a trip through the pool."""
    return current_app.amqp.Producer(current_app.connection_for_write(), auto_declare=False)


def _send(call_id: str, countdown: float | None) -> None:
    global _resting_until
    if time.monotonic() < _resting_until:
        return
    try:
        current_app.send_task(
            TASK_NAME,
            (call_id,),
            countdown=countdown,
            ignore_result=True,
            retry=False,
            producer=_producer(),
        )
    except Exception as error:
        _producer.cache_clear()
        _resting_until = time.monotonic() + _REST_SECONDS
        logger.warning("Calls wait, as the broker is out of reach: %r", error)
