"""Measure what a chat turn costs on Handrail and its peers (see docs/speed.md)."""

import argparse
import asyncio
import json
import os
import signal
import sys
from contextlib import ExitStack

from benchmarks.turns import BenchmarkError
from benchmarks.turns.deployment import Deployment
from benchmarks.turns.driver import Driver
from benchmarks.turns.mock_model import MockModel
from benchmarks.turns.report import Samples, summarize, tables
from benchmarks.turns.rows import ROWS
from benchmarks.turns.stacks import COMPARED, STACKS
from tests.support.servers import missing_servers, pinned


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.turns", description=__doc__)
    add = parser.add_argument
    add("--stacks", nargs="+", choices=STACKS, default=COMPARED, help="default: Handrail and peers")
    add("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="default: all")
    add("--repeats", type=positive, help="default: 5, but 1 for streams")
    add("--size", type=positive, default=100, help="the turns in a repeat, in %% of the usual")
    add("--json", action="store_true", help="print JSON, with every repeat, and no table")
    options = parser.parse_args()
    options.stacks = list(dict.fromkeys(options.stacks))
    return options


def run(options: argparse.Namespace) -> Samples:
    if sys.platform != "linux" or len(cpus := sorted(os.sched_getaffinity(0))) < 2:
        raise BenchmarkError("pinning the servers apart from the load needs Linux and two cores")
    if any(STACKS[name].postgres for name in options.stacks) and (missing := missing_servers()):
        raise BenchmarkError(f"install {' and '.join(missing)} first")
    samples: Samples = {}
    for tools in dict.fromkeys(ROWS[row].tools for row in options.rows):
        model, drivers = MockModel(), []
        with ExitStack() as running:
            for name in options.stacks:
                print(f"Starting {name} with {tools} tools", file=sys.stderr)
                deployment = Deployment(cpus={cpus[-1]}, model_url=model.url, tools=tools)
                drivers.append(Driver(name, running.enter_context(deployment), model))
                drivers[-1].start()
            rows = [row for row in options.rows if ROWS[row].tools == tools]
            with pinned({cpus[0]}):
                samples |= asyncio.run(measure(rows, drivers, model, options))
    return samples


async def measure(
    rows: list[str], drivers: list[Driver], model: MockModel, options: argparse.Namespace
) -> Samples:
    samples: Samples = {row: {driver.name: [] for driver in drivers} for row in rows}
    async with model.serving():
        for driver in drivers:
            await driver.warm_up()
        for row in rows:
            for repeat in range(options.repeats or ROWS[row].repeats):
                first = repeat % len(drivers)  # Rotated, so that no stack always goes first.
                for driver in drivers[first:] + drivers[:first]:
                    with driver.naming_the_stack():
                        sample = await ROWS[row].measure(driver, options.size / 100)
                        driver.deployment.check_health()
                    samples[row][driver.name].append(sample)
                    print(f"{row} {repeat + 1}, {driver.name}: {sample.value:.1f}", file=sys.stderr)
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
    print(json.dumps(summaries, indent=2) if options.json else tables(summaries))


if __name__ == "__main__":
    main()
