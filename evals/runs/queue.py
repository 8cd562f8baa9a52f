"""Telling a worker about a run. If the message is lost, the worker's watch finds the run."""

import logging

from celery import current_app

logger = logging.getLogger(__name__)

TASK_NAME = "handrail.take_run"
QUEUE = "handrail.evals"


def wake_worker(run_id: int) -> None:
    try:
        current_app.send_task(TASK_NAME, (run_id,), queue=QUEUE, ignore_result=True, retry=False)
    except Exception as error:
        logger.warning("Run %s waits, as the broker is out of reach: %r", run_id, error)
