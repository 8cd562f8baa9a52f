"""The running fleet, and people who reach it only through the proxy."""

import ssl
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from benchmarks.faults import script
from benchmarks.faults.ledger import Ledger
from benchmarks.fleet.proxy import Nginx
from tests.support.model import ScriptedModel
from tests.support.pages import Pages
from tests.support.people import Chat, Person
from tests.support.site import ROOT, Process, Site, Web, production_servers

PLACES = 8
"""Turns that each web process plays at once."""


class Fault(Exception):
    pass


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Fault(otherwise)


@dataclass(frozen=True)
class Fleet:
    site: Site
    proxy: Nginx
    model: ScriptedModel
    ledger: Ledger
    machines: list[tuple[Web, Process]]
    stack: ExitStack

    def person(self, role: str = "customer") -> Person:
        user = self.site.person(role)
        return self.stack.enter_context(closing(Person(self.proxy.url, user.username, user.token)))

    def pages(self, person: Person | None = None) -> Pages:
        pages = self.stack.enter_context(closing(Pages(self.proxy)))
        pages.headers["Origin"] = self.proxy.url
        expect(not person or pages.signs_in(person.username, person.password), "no sign-in")
        return pages

    def chats(self, count: int) -> list[Chat]:
        """New conversations, opened one straight after another, so on each process in turn."""
        customer = self.person()
        made = [customer.api.post("conversations/").json()["id"] for _ in range(count)]
        return [customer.opens(conversation) for conversation in made]


@contextmanager
def running_fleet(folder: Path) -> Iterator[Fleet]:
    with ExitStack() as stack:
        model, proxy = stack.enter_context(ScriptedModel()), Nginx()
        model.otherwise, ledger = script.reply, Ledger(folder / "ledger")
        variables = production_servers(stack)[2] | {
            "PYTHONPATH": str(ROOT),
            "HANDRAIL_TOOLS": "benchmarks.faults.payments",
            "HANDRAIL_URL": proxy.url,
            "HANDRAIL_DRAIN": "2",
            "HANDRAIL_RATE_LIMIT": "off",
            "HANDRAIL_MAX_TURNS": str(PLACES),
            "HANDRAIL_TURN_WAIT": "3",
        }
        site = stack.enter_context(Site(folder, model, **variables))
        second_worker = site.add_worker()
        machines = [(site.web, site.worker), (site.add_web(), second_worker)]
        proxy.upstreams = (machines[0][0].port, machines[1][0].port)
        stack.enter_context(proxy)
        trusting = ssl.create_default_context(cafile=proxy.certificate)
        # The socket client reads and writes on two threads, which TLS 1.3's late tickets can hang.
        trusting.maximum_version = ssl.TLSVersion.TLSv1_2
        stack.enter_context(patch.object(ssl, "create_default_context", return_value=trusting))
        yield Fleet(site, proxy, model, ledger, machines, stack)
        expect("Traceback" not in site.log(), f"A server logged an exception:\n{site.log()}")
