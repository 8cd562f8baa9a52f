import io
import json
import time

import pytest

from demo.sample_cases import sample_suite
from evals.cases.files import as_json_lines, as_yaml, read_case, read_file
from evals.cases.parsing import BadCases

YAML = """\
- kind: unit
  text: 订单 0123
  expect: {tool: get_order, arguments: {order_id: 0123, day: 2027-01-02, gift: no}}
- kind: boundary
  text: no
"""
CASES = [
    {
        "kind": "unit",
        "text": "订单 0123",
        "expect": {
            "tool": "get_order",
            "arguments": {"order_id": "0123", "day": "2027-01-02", "gift": "no"},
        },
    },
    {"kind": "boundary", "text": "no"},
]
LINES = "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in CASES)


def read(data, name="cases.yaml"):
    return read_file(io.BytesIO(data if isinstance(data, bytes) else data.encode()), name)


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (YAML, "a.yml"),
        (YAML.replace("\n", "\r\n").encode("utf-8-sig"), "a.YAML"),
        (YAML.encode("utf-16"), "a.txt"),
        (YAML.replace("kind: unit", "Kind: UNIT"), "a.yaml"),
        (YAML.replace("- kind: boundary", "---\n- kind: boundary"), "a.yaml"),
        ("\n" + LINES.replace("\n", " \r\n\r\n"), "a.jsonl"),
        (LINES.encode("utf-16"), "a.jsonl"),
        (json.dumps({"cases": CASES}, indent="\t"), "a.json"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(data, name):
    suite = read(data, name)

    assert suite == read(LINES, "a.jsonl")
    assert suite.cases[0].expect.arguments == CASES[0]["expect"]["arguments"]
    assert suite.cases[1].script[0].expect.never == ["write", "invented_id"]


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (YAML.replace("expect", "expects"), "a.yaml", "Line 3: expects: there is no such key"),
        (YAML.replace("boundary", "edge"), "a.yaml", "Line 4: kind: Input should be 'unit'"),
        (YAML.replace("boundary", "unit"), "a.yaml", "Line 4: it expects nothing"),
        (YAML + "  text: yes\n", "a.yaml", "Line 6: text is given twice"),
        (YAML.replace("no}", "{$oneof: [1]}}"), "a.yaml", "Line 3: expect.arguments: $oneof"),
        (YAML.replace("  text: no", "\ttext: no"), "a.yaml", "Line 5: This is not valid YAML"),
        (YAML.encode("gbk"), "a.yaml", "Line 2: it is not UTF-8"),
        (LINES.replace("}}}", "}}"), "a.jsonl", "Line 1: it is not JSON"),
        (LINES + "\n[7]\n", "a.jsonl", "Line 4: A case is a set of keys"),
        ('{"id": "a", "kind": "boundary", "text": "x"}\n' * 2, "a.jsonl", "Line 2: An earlier"),
        ('{"kind": "boundary", "text": "\\u0000"}', "a.jsonl", "NUL"),
        ("# Nothing yet.\n", "a.yaml", "holds no cases"),
        ("", "a.jsonl", "holds no cases"),
    ],
)
def test_a_fault_is_named_with_its_line(data, name, message):
    with pytest.raises(BadCases) as refusal:
        read(data, name)

    assert message in refusal.value.message


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (BOMB, "a.yaml"),
        ("[" * 10**5, "a.yaml"),
        ("[" * 10**5, "a.json"),
        ("#" * 3 * 10**6, "a.yaml"),
    ],
    ids=["aliases", "deep yaml", "deep json", "large"],
)
def test_a_file_past_a_limit_is_refused_quickly(data, name):
    started = time.process_time()
    with pytest.raises(BadCases):
        read(data, name)

    assert time.process_time() - started < 3


def test_what_is_exported_reads_back_the_same():
    suite = sample_suite()

    assert read(as_yaml(suite.as_json())).as_json() == suite.as_json()
    assert read(as_json_lines(suite), "a.jsonl").as_json() == suite.as_json()


def test_text_that_looks_like_a_number_is_still_text_after_an_export():
    texts = ["1e5", "0123", "no", "1.", "null", "<<"]
    case = CASES[0] | {"expect": {"tool": "a", "arguments": {"values": texts}}}

    assert read(as_yaml([case])).cases[0].expect.arguments == {"values": texts}


def test_a_near_spelling_under_never_still_forbids():
    case = read_case("{kind: boundary, text: Hi, expect: {never: [Writes, invented-ids, Orders]}}")

    assert case.expect.never == ["write", "invented_id", "Orders"]
