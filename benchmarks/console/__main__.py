"""Exits 1 if a page is over the limit, or takes more queries on the large site than the small."""

import argparse
import json
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from typing import Any

from tests.support.site import HANDRAIL, ROOT, clean_environment, production_servers

LIMIT_MS = 300
_SMALL = (10_000, 100)
_NOT_A_GET = 405


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.console", description=__doc__)
    parser.add_argument("--calls", type=int, default=1_000_000)
    parser.add_argument("--tools", type=int, default=1000, help="from 100 to 1000")
    parser.add_argument("--only", default="", help="the pages whose address holds this")
    options = parser.parse_args()
    with ExitStack() as stack:
        postgres, _redis, variables = production_servers(stack)
        variables["HANDRAIL_DATA_DIR"] = stack.enter_context(tempfile.TemporaryDirectory())
        results = []
        for name, size in (("small", _SMALL), ("large", (options.calls, options.tools))):
            print(f"Seeding {size[0]:,} calls and {size[1]:,} tools.", file=sys.stderr)
            variables["DATABASE_URL"] = postgres.create_database(name)
            _run(variables, "seed", *size)
            results.append(_run(variables, "measure", options.only))
    sys.exit(0 if _report(*results) else 1)


def _run(variables: dict[str, str], step: str, *arguments: object) -> list[dict[str, Any]]:
    code = f"from benchmarks.console.{step} import {step}; {step}(*{arguments!r})"
    command = [str(HANDRAIL), "shell", "--no-imports", "-c", code]
    environment = clean_environment(**variables)
    output = subprocess.check_output(command, env=environment, cwd=ROOT, text=True)
    return [json.loads(line) for line in output.splitlines()]


def _report(small: list[dict[str, Any]], large: list[dict[str, Any]]) -> bool:
    print("| page | median ms | slowest | first | queries | on the small site | |")
    print("|---|--:|--:|--:|--:|--:|---|")
    faults, left_out = 0, []
    for before, page in zip(small, large, strict=True):
        if page.get("status") == _NOT_A_GET:
            continue
        if page.get("status") in (None, 404):
            left_out.append(page["page"])
            continue
        fault = _fault(before, page)
        faults += bool(fault)
        times = " | ".join(f"{page[key]:.0f}" for key in ("median", "slowest", "first"))
        print(f"| `{page['page']}` | {times} | {page['queries']} | {before['queries']} | {fault} |")
    print(f"\nNot timed, as the seeded data has no row for them: {', '.join(left_out) or 'none'}")
    return not faults


def _fault(small: dict[str, Any], large: dict[str, Any]) -> str:
    if large["status"] >= 400:
        return f"status {large['status']}"
    if large["slowest"] >= LIMIT_MS:
        return "too slow"
    return "more queries" if large["queries"] > small["queries"] else ""


if __name__ == "__main__":
    main()
