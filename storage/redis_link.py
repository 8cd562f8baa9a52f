"""One Redis command at a time, on a connection that the thread keeps.

The client object's pool, retries and metrics cost several times as much as the command.
"""

import threading
from typing import Any

import redis


class Link(threading.local):
    def __init__(self, pool: redis.ConnectionPool) -> None:
        """The pool only says how to connect."""
        self._connection = pool.connection_class(**pool.connection_kwargs)

    def command(self, *words: str | bytes) -> Any:
        """It is sent again if the connection turns out to be dead, so it must be safe to double."""
        try:
            return self._ask(words)
        except redis.ConnectionError:
            self._connection.disconnect()
            return self._ask(words)

    def _ask(self, words: tuple[str | bytes, ...]) -> Any:
        self._connection.send_command(*words)
        return self._connection.read_response()
