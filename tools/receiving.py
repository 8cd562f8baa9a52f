"""How a Celery worker receives a call that is due at once."""

import logging
from collections.abc import Callable
from typing import Any

from celery import Task
from celery.utils.imports import symbol_by_name

from tools.dispatch import CALL_HEADER

logger = logging.getLogger(__name__)


class CallTask(Task):  # type: ignore[type-arg]
    @staticmethod
    def Strategy(task: Any, app: Any, consumer: Any, **options: Any) -> Callable[..., Any]:  # type: ignore[override]
        """The thread that receives a call claims it. Celery's pool and tracer would add nothing."""
        usual = symbol_by_name(Task.Strategy)(task, app, consumer, **options)

        def receive(message: Any, *rest: Any) -> None:
            if (call_id := message.headers.get(CALL_HEADER)) is None:
                usual(message, *rest)
                return
            message.ack()
            try:
                task.run(call_id)
            except Exception:
                logger.exception("Call %s could not be claimed.", call_id)

        return receive
