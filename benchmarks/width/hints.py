"""What a web process pays for the streams of all the others, whose hints it has to hear."""

import time
import uuid
from collections.abc import Iterator

import orjson
import redis

from benchmarks.turns.deployment import tree_cpu_seconds
from benchmarks.width.bench import Figure, running
from conversations.hints import Delta

_PROCESSES, _STREAMS, _SECONDS, _FRAMES_PER_SECOND = 10, 100, 5, 20
_TEXT = " two words"


def measure(setup: str) -> Iterator[Figure]:
    if setup == "embedded":
        return
    with running(setup) as bench, redis.Redis.from_url(bench.site.env["REDIS_URL"]) as client:
        [channel] = client.pubsub_channels("handrail.hints.*")
        others = [[str(uuid.uuid4()) for _ in range(_STREAMS)] for _ in range(_PROCESSES)]
        before, began, sent = tree_cpu_seconds(bench.site.web.pid), time.monotonic(), 0
        for frame in range(_SECONDS * _FRAMES_PER_SECOND):
            for streams in others:
                batch = [
                    Delta(
                        conversation_id=s,
                        fence=1,
                        message_id=s,
                        offset=frame * len(_TEXT),
                        text=_TEXT,
                    )
                    for s in streams
                ]
                client.publish(channel, payload := bytes(16) + orjson.dumps(batch))
                sent += len(payload)
            time.sleep(max(0, began + (frame + 1) / _FRAMES_PER_SECOND - time.monotonic()))
        time.sleep(0.5)
        used = tree_cpu_seconds(bench.site.web.pid) - before
        name = f"{_PROCESSES * _STREAMS:,} streams elsewhere"
        yield Figure(f"% of a core in each web process, {name}", 100 * used / _SECONDS)
        yield Figure(f"MB a second to each web process, {name}", sent / 1e6 / _SECONDS)
