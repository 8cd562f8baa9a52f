"""Which cases are reported, and which may be looked at to improve the product."""

import hashlib

SEED = "handrail-bare-loop"
REPORT_SHARE = 0.68


def part_of(name):
    """By its name alone, so that adding a case moves no other."""
    draw = int(hashlib.sha256(f"{SEED}:{name}".encode()).hexdigest()[:8], 16) / 16**8
    return "report" if draw < REPORT_SHARE else "tuning"
