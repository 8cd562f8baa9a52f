import logging
from uuid import UUID

from celery import current_app
from kombu.exceptions import OperationalError

logger = logging.getLogger(__name__)

TASK_NAME = "handrail.run_call"


def dispatch(call_id: UUID, countdown: float | None = None) -> bool:
    """Tell a worker to look at a call. If the message is lost, the sweep sends another."""
    try:
        current_app.send_task(
            TASK_NAME, (str(call_id),), countdown=countdown, ignore_result=True, retry=False
        )
    except OperationalError as error:
        logger.warning("Call %s waits, as the broker is out of reach: %s", call_id, error)
        return False
    return True
