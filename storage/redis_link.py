"""One Redis command at a time, on a connection that the thread keeps.

The client object's pool, retries and metrics cost several times as much as the command.
"""

import threading
from functools import cache
from typing import Any

import redis
from django.conf import settings

_thread = threading.local()


def command(*words: str | bytes) -> Any:
    """It is sent again if the connection turns out to be dead, so it must be safe to double."""
    try:
        link = _thread.link
    except AttributeError:
        link = _thread.link = _pool().connection_class(**_pool().connection_kwargs)
    try:
        link.send_command(*words)
        return link.read_response()
    except redis.ConnectionError:
        link.disconnect()
        link.send_command(*words)
        return link.read_response()


def database_number() -> int:
    return int(_pool().connection_kwargs.get("db", 0))


@cache
def _pool() -> redis.ConnectionPool:
    """Only for its reading of the address."""
    return redis.ConnectionPool.from_url(
        settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1
    )
