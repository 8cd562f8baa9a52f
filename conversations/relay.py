"""Hints between processes, over one Redis channel that every web process listens to."""

import asyncio
import logging
import uuid
from collections.abc import Callable
from functools import cache

import orjson
import redis
import redis.asyncio
from django.conf import settings

from conversations.hints import Change, Delta, Hint
from storage.redis_link import Link

logger = logging.getLogger(__name__)

# A web process sends its hints in batches, so its Redis traffic does not grow with its streams.
_BATCH_SECONDS = 0.025
_ORIGIN = uuid.uuid4().bytes


class Relay:
    """A web process's end of the channel. `deliver` is given the other processes' hints."""

    def __init__(self, deliver: Callable[[Hint], None]) -> None:
        self._deliver = deliver
        self._outbox: list[Hint] = []
        self._filled = asyncio.Event()
        # Nothing is sent while no other web process listens. Each says so when it arrives.
        self._arrivals = self._arrivals_when_alone = 0

    def send(self, hint: Hint) -> None:
        if self._arrivals != self._arrivals_when_alone:
            self._outbox.append(hint)
            self._filled.set()

    async def run(self) -> None:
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
            arrivals = self._arrivals
            try:
                async with asyncio.timeout(2):
                    if await client.publish(_channel(), _encode(batch)) <= 1:
                        self._arrivals_when_alone = arrivals
            except (redis.RedisError, OSError) as error:
                logger.debug("Hints were not sent: %s", error)  # `_receive` reports the outage.

    async def _receive(self, client: redis.asyncio.Redis) -> None:
        while True:
            try:
                async with client.pubsub() as subscription:
                    await subscription.subscribe(_channel())
                    while True:
                        message = await subscription.get_message(timeout=30)
                        if message and message["type"] == "message":
                            self._accept(message["data"])
                        elif message:  # Subscribed, perhaps anew after a lost connection.
                            self._arrivals += 1
                            await client.publish(_channel(), _encode([]))
            except (redis.RedisError, OSError) as error:
                logger.warning("Redis is out of reach, so updates are slower: %s", error)
                await asyncio.sleep(2)

    def _accept(self, payload: bytes) -> None:
        if payload.startswith(_ORIGIN):
            return
        try:
            batch = orjson.loads(payload[len(_ORIGIN) :])
            self._arrivals += not batch
            for fields in batch:
                self._deliver(Change(**fields) if "events" in fields else Delta(**fields))
        except (TypeError, ValueError):
            logger.exception("A hint could not be read.")


def send_now(hints: list[Hint]) -> None:
    """From a worker or a command, which have no event loop."""
    try:
        _link().command("PUBLISH", _channel(), _encode(hints))
    except redis.RedisError as error:
        logger.warning("A hint was not sent: %s", error)


def _encode(hints: list[Hint]) -> bytes:
    return _ORIGIN + orjson.dumps(hints)


@cache
def _pool() -> redis.ConnectionPool:
    return redis.ConnectionPool.from_url(
        settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1
    )


@cache
def _link() -> Link:
    return Link(_pool())


@cache
def _channel() -> str:
    # Pub/sub ignores Redis's database number, and two sites may share a server.
    return f"handrail.hints.{_pool().connection_kwargs.get('db', 0)}"
