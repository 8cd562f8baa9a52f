"""Exits 1 if a check fails. It needs nginx, openssl, PostgreSQL and Redis."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.fleet import passing, proxy, rolling, sharing
from benchmarks.fleet.fleet import running_fleet

_CHECKS = (
    sharing.customer_and_operator,
    sharing.publish_and_model_change,
    sharing.past_capacity,
    rolling.rolling_restart,
    passing.sizes_and_exports,
    passing.client_addresses,
)


def main() -> None:
    argparse.ArgumentParser(prog="python -m benchmarks.fleet", description=__doc__).parse_args()
    if not proxy.PROGRAM:
        sys.exit("nginx is not installed.")
    folder = Path(tempfile.mkdtemp(prefix="handrail-fleet-"))
    print(f"The logs are in {folder}, which is kept if the run fails.", flush=True)
    with running_fleet(folder) as fleet:
        for check in _CHECKS:
            print(f"{check.__name__.replace('_', ' ')}: {check(fleet)}", flush=True)
    shutil.rmtree(folder)
    print("PASSED")


if __name__ == "__main__":
    main()
