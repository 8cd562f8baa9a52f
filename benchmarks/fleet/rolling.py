"""Restart every process in turn while customers pay, and judge as the fault harness does."""

import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2

from benchmarks.faults import judge
from benchmarks.faults.customer import Customer
from benchmarks.faults.evidence import Evidence, latest
from benchmarks.fleet.fleet import Fleet, expect
from tests.support.site import Process, Web, wait_until


def rolling_restart(fleet: Fleet, customers: int = 24, rounds: int = 3) -> str:
    crowd = [Customer([fleet.person()], str(number)) for number in range(customers)]
    enough, slowest = threading.Event(), [0.0]
    with ThreadPoolExecutor(customers + 1) as pool:
        busy = [pool.submit(customer.shop, enough) for customer in crowd]
        busy.append(pool.submit(_probe, fleet, enough, slowest))
        try:
            wait_until(fleet.ledger.runs, what="the first write")
            for web, worker in fleet.machines * rounds:
                _restart(web, worker)
        finally:
            enough.set()
    for future in busy:
        future.result()
    evidence = _gather(fleet, crowd)
    _judge(evidence)
    errors = fleet.proxy.errors()
    expect(not errors, f"The proxy answered {errors}.")
    return (
        f"{4 * rounds} restarts: {sum(len(visit.accepted) for visit in evidence.visits)} messages, "
        f"{evidence.approved} writes approved, {evidence.landed['sockets cut']} sockets reopened, "
        f"nothing lost or doubled; the slowest page took {slowest[0]:.2f} s"
    )


def _restart(web: Web, worker: Process) -> None:
    def is_draining() -> bool:
        return httpx2.get(f"{web.url}/healthz", verify=False).status_code == 503

    with ThreadPoolExecutor() as hands:
        ending = [hands.submit(process.end, signal.SIGTERM) for process in (web, worker)]
        wait_until(is_draining, what="/healthz to say that the process is stopping")
    statuses = [future.result() for future in ending]
    expect(statuses == [0, 0], f"The web process and the worker exited with {statuses}.")
    worker.start()
    web.start()


def _probe(fleet: Fleet, enough: threading.Event, slowest: list[float]) -> None:
    """Unlike a customer, it never tries again."""
    pages = fleet.pages()
    while not enough.wait(0.05):
        began = time.monotonic()
        pages.get("/login/").raise_for_status()
        slowest[0] = max(slowest[0], time.monotonic() - began)


def _gather(fleet: Fleet, crowd: list[Customer]) -> Evidence:
    for customer in crowd:
        for visit in customer.visits:
            customer.read_back(visit)
    return Evidence(
        runs=fleet.ledger.runs(),
        visits=[visit for customer in crowd for visit in customer.visits],
        deaths={},
        landed=sum((customer.landed for customer in crowd), Counter[str]()),
        refusals=fleet.model.faults,
    )


def _judge(evidence: Evidence) -> None:
    found = {name: cases[:3] for name, cases in judge.violations(evidence).items() if cases}
    expect(not found, str(found))
    expect(evidence.landed["sockets cut"], "No socket was cut, so the run proves nothing.")
    # A crash may leave these behind. A restart may not.
    expect(not any(map(judge.ever_unknown, evidence.visits)), "A write's outcome was unknown.")
    turns = [turn for visit in evidence.visits for turn in latest(visit.stored, "turn").values()]
    expect(all(turn["state"] == "done" for turn in turns), "A turn did not end as done.")
