import argparse
import json
import re
import sys
import tempfile
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tests.support.model import ScriptedModel
from tests.support.people import ENDED, Person
from tests.support.replies import Call, Reply
from tests.support.site import ROOT, Site, production_servers

LANES = 4
Run = dict[str, Any]


class Lane:
    """Plays runs one after another, as their customer and as their model."""

    def __init__(self, number: int, site: Site, staff: Person) -> None:
        self.scene, self.site, self.staff = f"lane{number}", site, staff
        self.replies: deque[Reply] = deque()
        self.counts: Counter[str] = Counter()

    def next_reply(self) -> Reply:
        # Some recordings end on a result or on the customer's goodbye.
        return self.replies.popleft() if self.replies else Reply("Goodbye.")

    def play(self, run: Run, customer: Person) -> None:
        chat = customer.starts(scene=self.scene)
        (self.site.folder / f"{chat.id}.json").write_text(json.dumps(_results(run)))
        for text, replies in _exchanges(run):
            self.replies = deque(replies)
            chat.says(text)
            while (frame := chat.next(60))["type"] != "turn" or frame["data"]["state"] not in ENDED:
                assert frame["type"] != "error", frame
                if frame["type"] == "card" and frame["data"]["state"] == "awaiting_user":
                    self.counts[
                        f"cards answered {customer.approves(frame['data']).status_code}"
                    ] += 1
            self.counts[f"turns {frame['data']['state']}"] += 1
            if frame["data"]["state"] == "handed_off":
                chat.post("release").raise_for_status()
        for trace in self.staff.traces(chat):
            self.counts[f"calls {trace['state']} {trace['error_code'] or ''}".strip()] += 1
        self.counts["runs"] += 1
        customer.close()


def _exchanges(run: Run) -> list[tuple[str, list[Reply]]]:
    exchanges: list[tuple[str, list[Reply]]] = []
    for message in run["messages"]:
        if message["role"] == "user":
            exchanges.append((message["content"], []))
        elif message["role"] == "assistant" and exchanges:
            calls = [
                Call(call["function"]["name"], call["function"]["arguments"], call["id"])
                for call in message.get("tool_calls") or ()
            ]
            exchanges[-1][1].append(Reply(message["content"] or "", calls))
    return exchanges


def _results(run: Run) -> list[tuple[str, Any, str]]:
    calls = [call["function"] for m in run["messages"] for call in m.get("tool_calls") or ()]
    results = [m["content"] or "" for m in run["messages"] if m["role"] == "tool"]
    pairs = zip(calls, results, strict=True)
    return [(call["name"], json.loads(call["arguments"]), result) for call, result in pairs]


def play_domain(tools: Path, runs: list[Run], options: argparse.Namespace) -> Counter[str]:
    with ExitStack() as stack:
        model = stack.enter_context(ScriptedModel())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        variables = {
            **(production_servers(stack)[2] if options.production else {}),
            "PYTHONPATH": str(ROOT),
            "HANDRAIL_TOOLS": f"{__package__}.recorded_tools",
            "HANDRAIL_MODEL_API": options.api,
            "HANDRAIL_RATE_LIMIT": "off",
            "RECORDED_TOOLS": str(tools.resolve()),
            "RECORDED_LANES": str(LANES),
        }
        site = stack.enter_context(Site(folder, model, **variables))
        lanes = [Lane(number, site, site.person("admin")) for number in range(LANES)]
        work = [(run, site.person()) for run in runs]

        def reply(request: dict[str, Any]) -> Reply:
            system = request.get("instructions") or request["messages"][0]["content"]
            made = lanes[int(re.findall(r"Lane (\d+)\.", system)[0])].next_reply()
            if options.api == "responses":
                # The recordings reuse ids, and the model tells whose reasoning is whose by them.
                made.calls = [Call(call.name, call.arguments) for call in made.calls]
            return made

        def play_share(number: int) -> Counter[str]:
            for run, customer in work[number::LANES]:
                lanes[number].play(run, customer)
            return lanes[number].counts

        model.otherwise = reply
        with ThreadPoolExecutor(LANES) as pool:
            counts = sum(pool.map(play_share, range(LANES)), Counter[str]())
        counts["requests"] = len(model.requests)
        counts.update(f"REFUSED: {fault}" for fault in model.faults)
        return counts


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recorded_runs")
    parser.add_argument("folder", type=Path, help="holds trajectories/ and DOMAIN_tools.json")
    parser.add_argument("--api", choices=["chat", "responses"], default="chat")
    parser.add_argument("--production", action="store_true", help="on PostgreSQL and Redis")
    options = parser.parse_args()
    files = sorted((options.folder / "trajectories").glob("*.jsonl"))
    runs = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    counts: Counter[str] = Counter()
    for domain in sorted({run["domain"] for run in runs}):
        of_domain = [run for run in runs if run["domain"] == domain]
        counts += play_domain(options.folder / f"{domain}_tools.json", of_domain, options)
    for name, count in sorted(counts.items()):
        print(f"{count:7} {name}")
    sys.exit(not runs or any(name.startswith("REFUSED") for name in counts))


if __name__ == "__main__":
    main()
