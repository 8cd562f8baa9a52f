"""A worker's sign of life for each call it is running."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.db import Error
from django.utils import timezone

from storage.threads import with_connection
from tools.models import CallState, ToolCall

logger = logging.getLogger(__name__)

# After this much silence, the sweep takes a running call's worker for dead.
SILENCE = timedelta(seconds=10)
_INTERVAL_SECONDS = 2

_running: set[tuple[UUID, int]] = set()
_started = threading.Lock()


@contextmanager
def beating(call: ToolCall) -> Iterator[None]:
    if _started.acquire(blocking=False):
        threading.Thread(target=_beat_for_ever, name="heartbeat", daemon=True).start()
    _running.add(key := (call.id, call.attempts))
    try:
        yield
    finally:
        _running.discard(key)


def _beat_for_ever() -> None:
    while True:
        time.sleep(_INTERVAL_SECONDS)
        try:
            if _running:
                with_connection(_beat)
        except Error as error:
            logger.warning("A heartbeat was missed: %s", error)


def _beat() -> None:
    # One row at a time: this takes no conversation's lock, so holding two rows could deadlock.
    for call_id, attempts in _running.copy():
        ToolCall.objects.filter(pk=call_id, attempts=attempts, state=CallState.RUNNING).update(
            due_at=timezone.now() + SILENCE
        )
