"""Times the list of people, the audit log, an export and an erasure on a large site."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import httpx2

from tests.support.model import ScriptedModel
from tests.support.pages import Pages
from tests.support.site import ROOT, Site, production_servers

_REPEATS = 9
_FILL = """
from datetime import timedelta
from django.db import connection
from django.utils import timezone
from accounts.models import AuditEntry, User
from conversations.models import Conversation, Message

now, count = timezone.now(), {users}
users = [User(username=f"person{{n}}", email=f"p{{n}}@example.com") for n in range(count)]
User.objects.bulk_create(users, 5000)
chats = [Conversation(owner=user, seq=1, updated_at=now - timedelta(days=40)) for user in users]
Conversation.objects.bulk_create(chats, 2000)
Message.objects.bulk_create((Message(conversation=c, position=0, text="Hi") for c in chats), 5000)
for n, action in enumerate(["call.confirmed"] * 4 + ["call.rejected"]):
    entries = [
        AuditEntry(
            at=now - timedelta(minutes=n * count + number),
            action=action,
            actor=chat.owner.username,
            subject=str(chat.pk),
            details={{"tool": "cancel_order"}},
        )
        for number, chat in enumerate(chats)
    ]
    AuditEntry.objects.bulk_create(entries, 5000)
connection.cursor().execute("ANALYZE")
print(entries[-100].pk)
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.people")
    parser.add_argument("--users", type=int, default=100_000, help="each has 5 audit entries")
    parser.add_argument("--production", action="store_true", help="on PostgreSQL and Redis")
    options = parser.parse_args()
    with ExitStack() as stack:
        model = stack.enter_context(ScriptedModel())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        variables = production_servers(stack)[2] if options.production else {}
        site = stack.enter_context(Site(folder, model, **variables))
        pages = Pages(site, site.person("admin"))
        fill = _FILL.format(users=options.users)
        far_back = site.run(
            "shell", "--no-imports", "-c", fill, PYTHONPATH=str(ROOT)
        ).stdout.strip()
        people = ["", "after=person9", "group=staff", "search=person777", "search=nobody"]
        log = ["", f"after={far_back}", "actor=person777", "action=call.rejected"]
        paths = [f"/console/people/?{query}" for query in people]
        paths += [f"/staff/audit/?{query}" for query in log]
        print(f"| request | median ms of {_REPEATS} |\n|---|--:|")
        for path in paths:
            _report(f"`{path.replace(far_back, 'ID')}`", [partial(pages.get, path)] * _REPEATS)
        preview = partial(pages.submit, "/console/privacy/", conversations=30, audit=30)
        _report("preview of retention", [preview] * _REPEATS)
        chosen = {name: pages.page_of(name) for name in (f"person{n}" for n in range(_REPEATS))}
        for action in ("export", "erase"):
            posts = [partial(pages.submit, f"{p}{action}/", username=n) for n, p in chosen.items()]
            _report(f"{action} a customer", posts)


def _report(name: str, requests: list[Callable[[], httpx2.Response]]) -> None:
    times = []
    for request in requests:
        started = time.perf_counter()
        assert not request().is_error, name
        times.append((time.perf_counter() - started) * 1000)
    print(f"| {name} | {statistics.median(times):.0f} |", flush=True)


if __name__ == "__main__":
    main()
