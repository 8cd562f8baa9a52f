"""Seeded damage to a sound input. FUZZ_ROUNDS in the environment makes a longer run."""

import copy
import json
import os
import random

import yaml

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "120"))

_ODD = [
    None,
    True,
    False,
    0,
    -1,
    1.5,
    1e308,
    10**30,
    "",
    " ",
    "\0",
    "\ud800",
    "订单",
    "{x}",
    "a" * 300,
]
_ODD += [[], {}, [None], [[]], [{}], {"": None}, {"$ref": "#"}, {"$ref": "#/nowhere"}, "//[", "%"]
_SYNTAX = [b"\0", b"\xff", b"\r", b"\n", b"\t", b'"', b"{", b"]", b": ", b"- ", b"? ", b"\n---\n"]
_SYNTAX += [b"&a ", b"*a ", b"<<: ", b"1e999", b"9" * 5000, b"\\ud800", b"[" * 300]
_SYNTAX += [
    b"!!%s " % tag for tag in b"int bool float set binary timestamp omap python/name:id".split()
]


def _places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from _places(node[key])


def changed(value, rng):
    """With a few values dropped, made odd, or replaced by another of its own."""
    value = copy.deepcopy(value)
    for _ in range(rng.randint(1, 3)):
        if not (places := list(_places(value))):
            break
        (holder, key), (other, other_key) = rng.choice(places), rng.choice(places)
        if (roll := rng.random()) < 0.15:
            del holder[key]
        elif roll < 0.25 and isinstance(holder, dict):
            holder[rng.choice([odd for odd in _ODD if isinstance(odd, str)])] = holder.pop(key)
        else:
            holder[key] = copy.deepcopy(other[other_key] if roll < 0.45 else rng.choice(_ODD))
    return value


def garbled(data, rng):
    at = data.find(b" ", rng.randrange(len(data))) + 1
    return data[:at] + rng.choice(_SYNTAX) + data[at + rng.choice([0, 0, 1, 9]) :]


def rounds():
    return map(random.Random, range(ROUNDS))


def files(value):
    """A name and the bytes: mostly sound JSON of a changed value, or else garbled JSON or YAML."""
    sound = {"a.json": json.dumps(value).encode(), "a.yaml": yaml.safe_dump(value).encode()}
    for rng in rounds():
        if rng.random() < 0.7:
            yield "a.json", json.dumps(changed(value, rng)).encode()
        else:
            yield (name := rng.choice(["a.json", "a.yaml", "a.yaml"])), garbled(sound[name], rng)
