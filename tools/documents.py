"""Reading JSON, YAML and JSON Lines as plain JSON data, within limits of size and depth."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from tools.errors import DefinitionError

MAX_BYTES = 20_000_000
_MAX_VALUES = 2_000_000
_MAX_DEPTH = 100
_TOO_DEEP = f"it is nested more than {_MAX_DEPTH} levels deep"


class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads bare words as JSON would. YAML 1.1 makes NO false, 0123 octal and 12:30 a number."""

    yaml_implicit_resolvers: dict[str, Any] = {}

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Each key once, or merges of merges would multiply before any limit is checked."""
        super().flatten_mapping(node)
        pairs = ((k.value if isinstance(k.value, str) else id(k), (k, v)) for k, v in node.value)
        node.value = list(dict(pairs).values())


for _tag, _pattern, _starts in (
    ("null", r"~|null|Null|NULL|", [*"~nN", ""]),
    ("bool", r"true|True|TRUE|false|False|FALSE", [*"tTfF"]),
    ("int", r"-?(0|[1-9][0-9]*)", [*"-0123456789"]),
    ("float", r"-?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", [*"-.0123456789"]),
    ("merge", r"<<", ["<"]),
):
    Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), _starts)


def load_document(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise DefinitionError(f"{path} cannot be read: {error}") from None
    return parse_document(data, str(path))


def parse_document(data: bytes, name: str) -> Any:
    """`name` gives the format: `.json`, `.jsonl` (a list of its lines) or else YAML."""
    try:
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
        parsers = {".json": json.loads, ".jsonl": _json_lines, ".ndjson": _json_lines}
        # Each parser reads the encoding and any byte order mark from the bytes.
        return as_json_data(parsers.get(Path(name).suffix.lower(), _yaml)(data))  # type: ignore[operator]
    except RecursionError:
        reason = _TOO_DEEP
    except (UnicodeDecodeError, yaml.reader.ReaderError) as error:
        at = error.start if isinstance(error, UnicodeDecodeError) else error.position
        line = data.count(b"\n", 0, at) + 1
        reason = f"line {line} is not UTF-8, or has a control character. Save it as UTF-8."
    except (TypeError, ValueError, yaml.YAMLError) as error:
        reason = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
    raise DefinitionError(f"{name} cannot be read: {reason}")


def as_json_data(document: Any) -> Any:
    """YAML also has keys that are not text, and JSON can spell half of a surrogate pair."""
    _require_bounded(document)
    text = json.dumps(document, default=str, ensure_ascii=False)

    def refuse(word: str) -> None:
        place = re.search(rf'"([^"]*)": [^"]*?{word}', text)
        raise ValueError(f"{place[1] if place else 'it'} holds {word}, which is not a JSON number")

    return json.loads(text.encode(errors="replace"), parse_int=_integer, parse_constant=refuse)


def require_shallow_yaml(data: bytes | str) -> None:
    depth = 0
    for event in yaml.parse(data, Loader):  # The C loader recurses until the process dies.
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            raise ValueError(_TOO_DEEP)


def _yaml(data: bytes) -> Any:
    require_shallow_yaml(data)
    return yaml.load(data, Loader)


def _json_lines(data: bytes) -> list[Any]:
    values = []
    for number, line in enumerate(re.split("\r\n|[\r\n]", data.decode(json.detect_encoding(data)))):
        try:
            values += [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise ValueError(f"line {number + 1}, column {error.colno}: {error.msg}") from None
    return values


def _integer(digits: str) -> int | float:
    return number if -(2**63) <= (number := int(digits)) < 2**64 else float(digits)


def _require_bounded(document: Any) -> None:
    """YAML's aliases let a small file stand for a huge or endless one."""
    level, total, characters = [document], 0, 0
    for _ in range(_MAX_DEPTH):
        nodes = [node for node in level if isinstance(node, dict | list)]
        if (total := total + sum(map(len, nodes))) > _MAX_VALUES:
            raise ValueError(f"it holds more than {_MAX_VALUES:,} values")
        level = [v for n in nodes for v in ([*n, *n.values()] if isinstance(n, dict) else n)]
        if (
            characters := characters + sum(len(v) for v in level if type(v) is str)
        ) > 2 * MAX_BYTES:
            raise ValueError(f"its aliases stand for more than {2 * MAX_BYTES // 10**6} MB of text")
        if not level:
            return
    raise ValueError(_TOO_DEEP)
