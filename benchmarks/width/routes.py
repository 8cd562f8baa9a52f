"""Every route outside the console, and every command, at a usual size and at ten times that."""

import re
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing

import httpx2

from benchmarks.width import commands
from benchmarks.width.bench import Figure, request, running
from benchmarks.width.filling import Filled, fill
from tests.support.host_site import HostSite, token_for
from tests.support.pages import Pages

# A customer may export their data five times an hour.
_REPEATS = 5
_LIMIT_MS = 300
# Signing in hashes a password, which is slow on purpose.
_UNLIMITED = ("POST /login/",)


class Stopwatch:
    """Times every successful request of the clients it watches, by its route."""

    def __init__(self, routes: list[str]) -> None:
        self.routes = [route for route in routes if not route.startswith("/console/")]
        self.times: defaultdict[tuple[str, str], list[float]] = defaultdict(list)

    def watch(self, *clients: httpx2.Client) -> None:
        for client in clients:
            client.event_hooks["response"].append(self._note)

    def _note(self, response: httpx2.Response) -> None:
        response.read()
        path, method = response.request.url.path, response.request.method
        if response.is_error and method != "GET":
            raise RuntimeError(f"{method} {path} gave {response.status_code}: {response.text}")
        route = next(r for r in self.routes if re.fullmatch(re.sub(r"<\w+>", "[^/]+", r), path))
        if response.is_success or method != "GET":
            self.times[route, method].append(response.elapsed.total_seconds() * 1000)


def measure(setup: str) -> Iterator[Figure]:
    figures = []
    for scale, size in ((1, "usual"), (10, "tenfold")):
        with running(setup) as bench:
            filled = fill(bench.site, scale)
            for (route, method), times in _use(filled).items():
                limit = None if f"{method} {route}" in _UNLIMITED else _LIMIT_MS
                name = f"ms, `{method} {route}`, {size}"
                figures.append(Figure(name, statistics.median(times), limit))
            for command, seconds in commands.timed(filled):
                figures.append(Figure(f"seconds, `handrail {command}`, {size}", seconds, 5))
    yield from sorted(figures, key=lambda figure: figure.name.rpartition(",")[0])


def _use(filled: Filled) -> dict[tuple[str, str], list[float]]:
    site, admin, customer = filled.site, filled.admin, filled.chat.person
    watch = Stopwatch(filled.routes)
    with ExitStack() as stack:
        host = stack.enter_context(HostSite())
        host.is_added_to(site, admin)
        own, staff, guest = (
            stack.enter_context(closing(Pages(site, p))) for p in (customer, admin, None)
        )
        values = {"conversation_id": filled.chat.id, "site_key": host.key}
        values["call_id"] = admin.traces(filled.chat)[0]["trace_id"]
        watch.watch(own, staff, guest, admin.api, customer.api)
        for _ in range(_REPEATS):
            for route in watch.routes:
                path = re.sub(r"<(\w+)>", lambda match: values.get(match[1], "none"), route)
                if not own.get(path).is_success:
                    staff.get(path)
            guest.signs_in(admin.username, admin.password)
            guest.submit("/logout/")
            _use_widget(guest, host)
        for _ in range(_REPEATS):
            _act(filled)
        customer.api.post("memories/forget/")
    untimed = set(watch.routes) - {route for route, _ in watch.times}
    print(f"Not timed: {', '.join(sorted(untimed))}", file=sys.stderr)
    return watch.times


def _use_widget(guest: Pages, host: HostSite) -> None:
    body = {"token": token_for(host.key, host.secret, "subject")}
    headers = {"Origin": str(guest.base_url).rstrip("/")}
    opened = guest.post(f"/api/v1/widget/sites/{host.key}/session/", json=body, headers=headers)
    headers["Authorization"] = f"Bearer {opened.json()['session']['secret']}"
    for page in ("chat", "partials/conversations", "partials/model"):
        guest.get(f"/widget/{page}/", headers=headers)
    guest.post("/api/v1/widget/logout/", headers=headers)


def _act(filled: Filled) -> None:
    """Each request that changes something, on the longest conversation."""
    chat, customer, staff = filled.chat, filled.chat.person.api, filled.admin.api
    customer.post("conversations/")
    chat.post("messages", text=request("Cancel"))
    card = chat.until_card()
    chat.post("stop")
    customer.post(f"approvals/{card['id']}/again/")
    chat.person.approves(chat.until_card())
    chat.until("turn", state="done")
    chat.post("handoff")
    chat.post("read")
    look_up = {"tool": "list_orders", "arguments": {}}
    steps = [("claim", {}), ("notes", {"text": "A note."}), ("tools", look_up), ("reassign", {})]
    for action, body in (*steps, ("claim", {}), ("release", {}), ("claim", {}), ("resolve", {})):
        staff.post(f"conversations/{chat.id}/{action}/", json=body)
    in_doubt = staff.get("calls/", params={"state": "unknown"}).json()["results"][0]
    staff.post(f"calls/{in_doubt['trace_id']}/settle/", json={"outcome": "failed"})
    customer.post(f"memories/{customer.get('memories/').json()['results'][0]['id']}/forget/")
