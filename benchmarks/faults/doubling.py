"""Makes the broker deliver tasks twice. The site loads this module beside the tools."""

import os
import random
import threading
from contextlib import suppress
from typing import Any

from celery import current_app
from celery.signals import before_task_publish, task_prerun
from kombu.exceptions import OperationalError

from benchmarks.faults.payments import ledger

_SHARE = 0.5
# A copy races the original's claim, arrives while it runs, or comes when it is over or killed.
_DELAYS = (0, 0, 0.2, 3)
_COPY = "doubled"

_random = random.Random(os.environ["FAULTS_SEED"])


@before_task_publish.connect
def _double(sender: str, body: Any, headers: dict[str, Any], **others: Any) -> None:
    def send_copy() -> None:
        with suppress(OperationalError):  # Redis is killed on purpose.
            current_app.send_task(sender, *body[:2], headers={_COPY: True}, retry=False)

    if _COPY not in headers and _random.random() < _SHARE:
        timer = threading.Timer(_random.choice(_DELAYS), send_copy)
        timer.daemon = True
        timer.start()


@task_prerun.connect
def _count_copy(task: Any, **others: Any) -> None:
    if task.request.get(_COPY):
        ledger.append("doubled")
