"""Exits 1 if a figure is over its limit."""

import argparse
import sys
from importlib import import_module

from benchmarks.width.bench import Figure

PARTS = ("start", "length", "sockets", "hints", "routes", "memory")
SETUPS = ("embedded", "production")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.width", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--setups", nargs="+", choices=SETUPS, default=SETUPS)
    options = parser.parse_args()
    is_over = False
    for part in options.parts:
        measure = import_module(f"benchmarks.width.{part}").measure
        columns: list[list[Figure]] = [[] for _ in options.setups]
        try:
            for setup, column in zip(options.setups, columns, strict=True):
                column.extend(measure(setup))
        finally:
            _show(part, options.setups, columns)
        is_over |= any(figure.is_over for column in columns for figure in column)
    return is_over


def _show(part: str, setups: list[str], columns: list[list[Figure]]) -> None:
    print(f"\n| {part} | {' | '.join(setups)} | limit |\n|---|{'--:|' * (len(setups) + 1)}")
    cells = [{figure.name: figure for figure in column} for column in columns]
    for name, figure in {name: f for column in cells for name, f in column.items()}.items():
        values = " | ".join(_written(column.get(name)) for column in cells)
        print(f"| {name} | {values} | {figure.limit or ''} |", flush=True)


def _written(figure: Figure | None) -> str:
    if figure is None:
        return ""
    digits = 0 if figure.value >= 20 else 1 if figure.value >= 3 else 2
    return f"{figure.value:.{digits}f}{' OVER' * figure.is_over}"


if __name__ == "__main__":
    sys.exit(main())
