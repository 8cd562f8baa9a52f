"""Carries hints to every web process: directly within this one, over Redis to the others."""

import asyncio
import logging
import uuid
from collections.abc import Callable
from functools import cache

import orjson
import redis
import redis.asyncio
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry

from conversations.hints import Change, Delta, Hint

logger = logging.getLogger(__name__)

# A web process sends its hints in batches, so its Redis traffic does not grow with its streams.
_BATCH_SECONDS = 0.025
_ORIGIN = uuid.uuid4().bytes


class Listener:
    """A web process's end of the bus. `deliver` is always called on its event loop."""

    current: "Listener | None" = None

    def __init__(self, deliver: Callable[[Hint], None]) -> None:
        self.loop = asyncio.get_running_loop()
        self._deliver = deliver
        self._outbox: list[Hint] = []
        self._filled = asyncio.Event()
        Listener.current = self

    def send(self, hint: Hint) -> None:
        self._deliver(hint)
        if settings.REDIS_URL:
            self._outbox.append(hint)
            self._filled.set()

    async def run(self) -> None:
        if settings.REDIS_URL:
            client = redis.asyncio.from_url(
                settings.REDIS_URL, socket_connect_timeout=2, socket_keepalive=True
            )
            async with client:
                await asyncio.gather(self._receive(client), self._flush(client))

    async def _flush(self, client: redis.asyncio.Redis) -> None:
        while await self._filled.wait():
            await asyncio.sleep(_BATCH_SECONDS)
            self._filled.clear()
            batch, self._outbox = self._outbox, []
            try:
                async with asyncio.timeout(2):
                    await client.publish(_channel(), _encode(batch))
            except (redis.RedisError, OSError) as error:
                logger.debug("Hints were not sent: %s", error)  # `_receive` reports the outage.

    async def _receive(self, client: redis.asyncio.Redis) -> None:
        while True:
            try:
                async with client.pubsub(ignore_subscribe_messages=True) as subscription:
                    await subscription.subscribe(_channel())
                    while True:
                        if message := await subscription.get_message(timeout=30):
                            self._accept(message["data"])
            except (redis.RedisError, OSError) as error:
                logger.warning("Redis is out of reach, so updates are slower: %s", error)
                await asyncio.sleep(2)

    def _accept(self, payload: bytes) -> None:
        if payload.startswith(_ORIGIN):
            return
        try:
            for fields in orjson.loads(payload[len(_ORIGIN) :]):
                self._deliver(Change(**fields) if "events" in fields else Delta(**fields))
        except (TypeError, ValueError):
            logger.exception("A hint could not be read.")


def publish(hint: Hint) -> None:
    """Send a hint from any thread of any process. It never fails: the sweep repairs a loss."""
    listener = Listener.current
    if listener is not None and not listener.loop.is_closed():
        listener.loop.call_soon_threadsafe(listener.send, hint)
    elif settings.REDIS_URL:
        try:
            _client().publish(_channel(), _encode([hint]))
        except redis.RedisError as error:
            logger.warning("A hint was not sent: %s", error)


def _encode(hints: list[Hint]) -> bytes:
    return _ORIGIN + orjson.dumps(hints)


@cache
def _client() -> redis.Redis:
    return redis.Redis.from_url(
        settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1, retry=Retry(NoBackoff(), 1)
    )


@cache
def _channel() -> str:
    # Pub/sub ignores Redis's database number, and two sites may share a server.
    return f"handrail.hints.{_client().get_connection_kwargs().get('db', 0)}"
