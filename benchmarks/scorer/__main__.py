"""python -m benchmarks.scorer FOLDER

FOLDER holds CATEGORY.jsonl of {"id", "messages", "tools", "expect", "answers"}. Each argument of an
answer lists its accepted values, where "" means that it may be left out.
"""

import argparse
import json
import os
import sys
from collections import Counter
from pathlib import Path

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
django.setup()

from evals.cases.format import Case  # noqa: E402
from evals.scoring.observed import Made, Played  # noqa: E402
from evals.scoring.scorer import score_step  # noqa: E402

STAGES = {"wrong tool": "choice", "wrong value": "arguments", "missing call": "choice"}
STAGES |= {"extra call": "choice", "call where none is due": "choice"}


def expected(value):
    """In a reference, each key of an object lists its accepted values."""
    if isinstance(value, list):
        return [expected(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: {
            "$one_of": [*map(expected, options)] or [[]],
            "$optional": not options or "" in options,
        }
        if isinstance(options, list)
        else {"$exact": options}
        for name, options in value.items()
    }


def spelling(value, pick):
    """One of the answers that a reference accepts."""
    if isinstance(value, list):
        return [spelling(item, pick) for item in value]
    if not isinstance(value, dict):
        return value
    chosen = {}
    for name, options in value.items():
        if not isinstance(options, list):
            chosen[name] = options
        elif options and (option := options[pick % len(options)]) != "":
            chosen[name] = spelling(option, pick)
    return chosen


def spoilt(value):
    """Wrong in one place only, and of the same type wherever that is possible."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value * 2 + 7919
    if isinstance(value, list) and value:
        return [*value[:-1], spoilt(value[-1])]
    if isinstance(value, dict) and value:
        name = next(iter(value))
        return value | {name: spoilt(value[name])}
    return f"{value}x"


def answers_to_try(row):
    """Each is a kind, and the calls made."""
    names = [tool["name"] for tool in row["tools"]]
    if row["expect"] == "no_call":
        yield "reference", []
        yield "call where none is due", [(next(iter(names), "other"), {})]
        return
    answers = row["answers"]
    lists = [o for a in answers for o in a["arguments"].values() if isinstance(o, list)]
    for pick in reversed(range(max([1, *map(len, lists)]))):
        calls = [(answer["name"], spelling(answer["arguments"], pick)) for answer in answers]
        yield "reference", calls
    if len(calls) > 1:
        yield "reference", calls[::-1]
    unused = next((name for name in names if name not in dict(calls)), "other")
    yield "extra call", [*calls, calls[0]]
    for at, (name, arguments) in enumerate(calls):
        others = calls[:at] + calls[at + 1 :]
        yield "missing call", others
        yield "wrong tool", [*others, (unused, arguments)]
        for key, value in arguments.items():
            wrong = spoilt(value)
            accepted = answers[at]["arguments"][key]
            # The other of true and false is sometimes accepted too.
            if all(spelling({key: accepted}, n).get(key) != wrong for n in range(len(accepted))):
                yield "wrong value", [*others, (name, arguments | {key: wrong})]


def case_of(row):
    calls = [{"tool": a["name"], "arguments": expected(a["arguments"])} for a in row["answers"]]
    return Case(kind="unit", text=row["id"], expect={"calls": calls, "order": "any"})


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    rows = [row for row in rows if row.get("expect") in ("calls", "no_call")]
    tried, right, named = Counter(), Counter(), Counter()
    for row in rows:
        case = case_of({**row, "answers": row.get("answers") or []})
        for kind, calls in answers_to_try(row):
            made = [Made(tool=name, arguments=arguments) for name, arguments in calls]
            found = score_step(case, 0, Played(text="", calls=made))
            tried[kind] += 1
            right[kind] += (is_right := (found is None) == (kind == "reference"))
            named[kind] += bool(found and found.stage == STAGES.get(kind))
            if not is_right:
                print(f"{row['id']}, {kind}: {found.text if found else 'accepted'}")
    print(f"{len(rows)} questions\n")
    print("| answer | tried | judged rightly | stage named |\n|---|---|---|---|")
    for kind, count in tried.items():
        print(f"| {kind} | {count} | {right[kind]} | {named[kind] if kind in STAGES else ''} |")
    sys.exit(not rows or tried != right)


if __name__ == "__main__":
    main()
