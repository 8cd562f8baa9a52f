"""The public data sets as catalogs and labelled messages, split by a seeded hash."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

SEED = "handrail-routing"
EXAMPLES = 10
SAMPLE = 2000
# Of 100: the pool that examples come from, the part for tuning, and the part that is reported.
SHARES = {"pool": range(25), "tuning": range(25, 50), "report": range(50, 100)}

_CROSSWOZ = {
    "attraction": "查询景点：门票、游玩时间、评分、地址、电话和周边。",
    "restaurant": "查询餐馆：推荐菜、人均消费、营业时间、评分、地址、电话和周边。",
    "hotel": "查询酒店：价格、类型、设施、评分、地址、电话和周边。",
    "metro": "查询出发地和目的地附近的地铁站。",
    "taxi": "叫出租车，查询车型和车牌。",
}

Row = dict[str, Any]


@dataclass(frozen=True)
class Case:
    text: str
    tools: list[str] = field(default_factory=list)
    scenes: list[str] = field(default_factory=list)
    history: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Set:
    catalog: dict[str, list[Row]]
    cases: list[Case]


def toole(folder: Path, part: str, file: str = "single") -> Set:
    pool = _part(_rows(folder / "toole/single.jsonl"), "pool")
    examples = _examples((row["tools"][0], row["text"]) for row in pool)
    tools = [t | {"examples": examples[t["name"]]} for t in _rows(folder / "toole/catalog.jsonl")]
    rows = _part(_rows(folder / f"toole/{file}.jsonl"), part)
    return Set({"tools": tools}, [Case(row["text"], row["tools"]) for row in rows])


def bfcl(folder: Path, part: str) -> Set:
    # With no examples to draw, the pool is used for tuning too.
    parts = ("pool", "tuning") if part == "tuning" else (part,)
    rows = _part(_rows(folder / "bfcl/routing.jsonl"), *parts)
    tools = _rows(folder / "bfcl/catalog.jsonl")
    return Set({"tools": tools}, [Case(row["text"], row["tools"]) for row in rows])


def clinc(folder: Path, part: str) -> Set:
    """An intent is a tool and a domain is a scene. Each is described by its name alone."""
    rows = _rows(folder / "clinc150/utterances.jsonl")
    examples = _examples((row["intent"], row["text"]) for row in _part(rows, "pool"))
    domains = json.loads((folder / "clinc150/domains.json").read_bytes())
    catalog = {
        "scenes": [_named(domain) | {"tools": intents} for domain, intents in domains.items()],
        "tools": [
            _named(intent) | {"examples": examples[intent]}
            for intents in domains.values()
            for intent in intents
        ],
    }
    cases = [
        Case(row["text"], [row["intent"]], [row["scene"]]) if row["scene"] else Case(row["text"])
        for row in _part(rows, part)
    ]
    return Set(catalog, cases)


def crosswoz(folder: Path, part: str) -> Set:
    """Five scenes of one tool each. Turns of no domain, such as thanks, appear only as history."""
    dialogues = _rows(folder / "crosswoz/dialogues.jsonl")
    turns = [turn for row in _part(dialogues, "pool", key="id") for turn in row["turns"]]
    examples = _examples(
        (turn["scenes"][0], turn["text"])
        for turn in _part(turns, *SHARES)
        if len(turn["scenes"]) == 1
    )
    catalog: dict[str, list[Row]] = {"scenes": [], "tools": []}
    for name, text in _CROSSWOZ.items():
        tool = f"find_{name}"
        catalog["scenes"].append({"name": name, "description": text, "tools": [tool]})
        catalog["tools"].append({"name": tool, "description": text, "examples": examples[name]})
    cases = []
    for dialogue in _part(dialogues, part, key="id"):
        texts = [turn["text"] for turn in dialogue["turns"]]
        cases += [
            Case(turn["text"], [], turn["scenes"], texts[:at])
            for at, turn in enumerate(dialogue["turns"])
            if turn["scenes"]
        ]
    return Set(catalog, cases)


def without_examples(data: Set) -> Set:
    tools = [tool | {"examples": []} for tool in data.catalog["tools"]]
    return Set(data.catalog | {"tools": tools}, data.cases[:SAMPLE])


def after_another_subject(data: Set) -> Set:
    cases = [case for case in data.cases if case.scenes][:SAMPLE]
    pairs = [(last, case) for last, case in pairwise(cases) if last.scenes != case.scenes]
    return Set(data.catalog, [replace(case, history=[last.text]) for last, case in pairs])


def _named(name: str) -> Row:
    return {"name": name, "description": name.replace("_", " ")}


def _rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().split(b"\n") if line]


def _part(rows: list[Row], *parts: str, key: str = "text") -> list[Row]:
    """In the hash's order, so that the first rows are a fair sample."""

    def drawn(row: Row) -> int:
        return int.from_bytes(hashlib.sha256(f"{SEED}:{row[key]}".encode()).digest()[:8])

    return [
        row for row in sorted(rows, key=drawn) if any(drawn(row) % 100 in SHARES[p] for p in parts)
    ]


def _examples(labelled: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    examples: dict[str, list[str]] = defaultdict(list)
    for label, text in labelled:
        if len(examples[label]) < EXAMPLES:
            examples[label].append(text)
    return examples
