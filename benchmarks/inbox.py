"""Times the staff's pages and lists on a site that holds many conversations."""

import argparse
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.support.model import ScriptedModel
from tests.support.pages import Pages
from tests.support.site import ROOT, Site, production_servers

_REPEATS = 15


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.inbox")
    parser.add_argument("--conversations", type=int, default=100_000)
    parser.add_argument("--production", action="store_true", help="on PostgreSQL and Redis")
    options = parser.parse_args()
    with ExitStack() as stack:
        model = stack.enter_context(ScriptedModel())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        variables = production_servers(stack)[2] if options.production else {}
        site = stack.enter_context(Site(folder, model, **variables))
        admin = site.person("admin")
        fill = f"fill({options.conversations}, {admin.username!r})"
        code = f"from benchmarks.inbox_data import fill; {fill}"
        site.run("shell", "-c", code, PYTHONPATH=str(ROOT))
        pages = Pages(site, admin)
        one = admin.api.get("inbox/").json()["results"][0]["id"]
        queries = ["queue=waiting", "queue=mine", "queue=all", "queue=all&page=200"]
        queries += [f"queue=all&search={text}" for text in ("kettle", "person777", "nowhere")]
        paths = [f"{door}/inbox/?{query}" for door in ("/staff", "/api/v1") for query in queries]
        paths += [f"/staff/inbox/{one}/", f"/api/v1/inbox/{one}/"]
        print(f"| request | median ms of {_REPEATS} | slowest |\n|---|--:|--:|")
        for path in paths:
            times = [_time(pages, path) for _ in range(_REPEATS + 1)][1:]
            name = path.replace(one, "ID")
            print(f"| `{name}` | {statistics.median(times):.0f} | {max(times):.0f} |")


def _time(pages: Pages, path: str) -> float:
    started = time.perf_counter()
    pages.get(path).raise_for_status()
    return (time.perf_counter() - started) * 1000


if __name__ == "__main__":
    main()
