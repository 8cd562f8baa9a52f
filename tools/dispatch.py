import logging

from celery import current_app
from kombu.exceptions import OperationalError

from tools.models import ToolCall

logger = logging.getLogger(__name__)

TASK_NAME = "handrail.run_call"


def dispatch(call: ToolCall) -> bool:
    """Tell a worker about a queued call. If the message is lost, the sweep sends another."""
    try:
        current_app.send_task(TASK_NAME, (str(call.id),), ignore_result=True, retry=False)
    except OperationalError as error:
        logger.warning("Call %s stays queued, as the broker is out of reach: %s", call.id, error)
        return False
    return True
