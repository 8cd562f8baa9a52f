"""A site to measure, its meters, and the model that its customers talk to."""

import itertools
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks.turns.deployment import tree_cpu_seconds
from tests.support.model import ScriptedModel
from tests.support.people import Chat
from tests.support.replies import Reply, call
from tests.support.site import Site, production_servers

# Enough tools to be routed, with the embedder that a site has by default.
ROUTED = {"HANDRAIL_TOOLS": "ledger_shop,wide_shop", "HANDRAIL_EMBEDDER": ""}
_TOOLS = {"Look up": "get_order", "Cancel": "cancel_order", "Refund": "refund_order"}
_ANSWER = " ".join(f"word{number}" for number in range(60))
_orders = itertools.count(100_000)


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    limit: float | None = None

    @property
    def is_over(self) -> bool:
        return self.limit is not None and self.value > self.limit


@dataclass(frozen=True)
class Bench:
    site: Site
    servers: list[int]

    def cpu_ms(self) -> float:
        """Of every server-side process so far, the database and Redis included."""
        pids = [*self.servers, *(process.pid for process in self.site.processes)]
        return 1000 * sum(map(tree_cpu_seconds, pids))

    def cpu_ms_of(self, work: Callable[[], object], times: int) -> float:
        before = self.cpu_ms()
        for _ in range(times):
            work()
        return (self.cpu_ms() - before) / times


@contextmanager
def running(setup: str, **variables: str) -> Iterator[Bench]:
    with ExitStack() as stack:
        model = stack.enter_context(ScriptedModel())
        model.otherwise = lambda body: _reply(model, body)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="handrail-")))
        given = {"HANDRAIL_TOOLS": "ledger_shop", "HANDRAIL_RATE_LIMIT": "off", **variables}
        given["PYTHONDONTWRITEBYTECODE"] = ""  # An installed package has its bytecode.
        servers = []
        if setup == "production":
            postgres, redis, addresses = production_servers(stack)
            servers, given = [postgres.pid, redis.pid], given | addresses
        site = stack.enter_context(Site(folder, model, **given))
        yield Bench(site, servers)
        if model.faults or re.search("Traceback|Routing by words alone", site.log()):
            raise RuntimeError(f"The run went wrong: {model.faults[:3]}\n{site.log()[-4000:]}")


def request(verb: str = "Look up") -> str:
    return f"{verb} my order ORD-{next(_orders)}, please."


def tool_turn(chat: Chat) -> None:
    chat.frames.clear()
    if chat.asks(request()) != "done" or chat.seen("call")[-1]["state"] != "succeeded":
        raise RuntimeError(f"A turn went wrong: {chat.frames}")


def approval_turn(chat: Chat) -> None:
    chat.person.approves(chat.says(request("Cancel")).until_card()).raise_for_status()
    chat.until("card", state="succeeded")
    chat.until("turn", state="done")


def megabytes(pid: int) -> float:
    return float(psutil.Process(pid).memory_info().rss) / 1e6


def median_ms(work: Callable[[], object], times: int) -> float:
    """After one run that is not counted."""
    taken = []
    for _ in range(times + 1):
        started = time.perf_counter()
        work()
        taken.append((time.perf_counter() - started) * 1000)
    return statistics.median(taken[1:])


def _reply(model: ScriptedModel, body: dict[str, Any]) -> Reply:
    model.requests.clear()
    last = body["messages"][-1]
    asked = re.search(rf"({'|'.join(_TOOLS)}) my order (ORD-\d+), please.$", last["content"] or "")
    if last["role"] != "user" or not asked:
        return Reply(_ANSWER)
    amount = {"amount": 5} if asked[1] == "Refund" else {}
    return Reply(calls=[call(_TOOLS[asked[1]], order_id=asked[2], **amount)])
