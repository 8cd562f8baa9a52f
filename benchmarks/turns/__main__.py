"""Measure the server CPU of a chat turn on Handrail and its peers (see docs/speed.md)."""

import argparse
import asyncio
import json
import os
import platform
import signal
import sys
from contextlib import ExitStack

from benchmarks.turns import BenchmarkError
from benchmarks.turns.deployment import Deployment
from benchmarks.turns.driver import Driver, Sample
from benchmarks.turns.mock_model import MockModel
from benchmarks.turns.report import summarize, table
from benchmarks.turns.script import KINDS, TOKENS_PER_SECOND
from benchmarks.turns.stacks import STACKS, USERS
from tests.support.servers import missing_servers, pinned


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.turns", description=__doc__)
    add = parser.add_argument
    add("--stacks", nargs="+", choices=STACKS, default=list(STACKS), help="default: all")
    add("--turns", type=positive, help="per stack and repeat (default: 200, or 24 paced)")
    add("--repeats", type=positive, default=5, help="default: 5")
    add("--kind", choices=KINDS, default="tool", help="default: tool")
    add("--paced", action="store_true", help=f"the model sends {TOKENS_PER_SECOND} tokens/s")
    add("--json", action="store_true", help="print JSON, with every repeat, and no table")
    options = parser.parse_args()
    options.turns = options.turns or (24 if options.paced else 200)
    options.stacks = list(dict.fromkeys(options.stacks))
    return options


def run(options: argparse.Namespace) -> dict[str, list[Sample]]:
    if sys.platform != "linux" or len(cpus := sorted(os.sched_getaffinity(0))) < 2:
        raise BenchmarkError("pinning the servers apart from the load needs Linux and two cores")
    if any(STACKS[name].postgres for name in options.stacks) and (missing := missing_servers()):
        raise BenchmarkError(f"install {' and '.join(missing)} first")
    model = MockModel()
    drivers = []
    with ExitStack() as running:
        for name in options.stacks:
            print(f"Starting {name}", file=sys.stderr)
            deployment = running.enter_context(Deployment(cpus={cpus[-1]}, model_url=model.url))
            drivers.append(Driver(name, options.kind, deployment, model))
            drivers[-1].start()
        with pinned({cpus[0]}):
            return asyncio.run(measure(drivers, model, options))


async def measure(
    drivers: list[Driver], model: MockModel, options: argparse.Namespace
) -> dict[str, list[Sample]]:
    samples: dict[str, list[Sample]] = {driver.name: [] for driver in drivers}
    async with model.serving():
        for driver in drivers:
            await driver.warm_up()
        for repeat in range(options.repeats):
            first = repeat % len(drivers)  # Rotated, so that no stack always goes first.
            for driver in drivers[first:] + drivers[:first]:
                sample = await driver.measure(options.turns, paced=options.paced)
                samples[driver.name].append(sample)
                print(
                    f"Repeat {repeat + 1}, {driver.name}: {sample.cpu_ms:.1f} ms", file=sys.stderr
                )
    return samples


def main() -> None:
    options = parse_options()
    # Unwind on SIGTERM as on Ctrl-C, so that the servers are ended.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        summaries = summarize(run(options))
    except BenchmarkError as error:
        sys.exit(f"Benchmark failed: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted.")
    settings = {
        "kind": options.kind,
        "pace": "paced" if options.paced else "burst",
        "users": USERS,
        "turns": options.turns,
        "repeats": options.repeats,
        "python": platform.python_version(),
    }
    if options.json:
        print(json.dumps({**settings, "stacks": summaries}, indent=2))
    else:
        print(", ".join(f"{name}: {value}" for name, value in settings.items()))
        print(f"Median (lowest-highest) of the repeats.\n\n{table(summaries)}")


if __name__ == "__main__":
    main()
