import threading
from typing import Any

from django.db import Error, connection

from storage.threads import in_database

stopping = threading.Event()


async def health(scope: Any, receive: Any, send: Any) -> None:
    """200 while this process should be sent requests. It ignores Host: probes come by address."""
    try:
        await in_database(_ping)
        status, body = 200, b'{"status":"ok"}'
    except Error:
        status, body = 503, b'{"code":"unavailable","message":"The database is out of reach."}'
    if stopping.is_set():
        status, body = 503, b'{"code":"stopping","message":"This server is stopping."}'
    headers = [(b"content-type", b"application/json"), (b"cache-control", b"no-store")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def _ping() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
