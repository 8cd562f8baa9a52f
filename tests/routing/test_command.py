import json
import subprocess

import pytest

from tests.routing.shop import document
from tests.support.site import HANDRAIL, clean_environment


@pytest.fixture
def start(tmp_path):
    def start(catalog, **variables):
        (path := tmp_path / "catalog.json").write_text(json.dumps(catalog))
        env = clean_environment(HANDRAIL_DATA_DIR=str(tmp_path), **variables)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([HANDRAIL, "route", "--catalog", path], env=env, **pipes)

    return start


def test_each_line_is_answered_at_once_by_meaning_and_nothing_is_stored(start, endpoint, tmp_path):
    variables = {"HANDRAIL_EMBEDDER_URL": endpoint.url, "HANDRAIL_EMBEDDER_API_KEY": "sesame"}
    with start(document(), HANDRAIL_EMBEDDER="toy", **variables) as command:

        def answer(**line):
            command.stdin.write(json.dumps(line).encode() + b"\n")
            command.stdin.flush()
            return json.loads(command.stdout.readline())

        first = answer(text="scrap it")
        assert (first["decision"], first["scene"]) == ("offer", "orders")
        assert (list(first), first["tools"][0]) == (["decision", "scene", "tools"], "cancel_order")
        assert answer(text="1042", history=["a broken item"])["scene"] == "returns"

    assert command.returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["catalog.json"]


def test_bad_lines_are_named_and_the_rest_answered(start):
    tools = [{"name": f"math.{name}", "description": name} for name in ("sum", "factorial")]
    tools.append({"name": "off", "description": "factorial", "enabled": False})
    good = '{"text": "factorial\u2028", "history": null}\r\n'.encode()
    bad = [b"{text}", b"[]", b'{"text": "", "history": "x"}', b"\xff", b"[" * 99_999, b"x" * 2**21]

    command = start({"tools": tools})
    output, errors = command.communicate(b"\xef\xbb\xbf" + good + b"\n" + b"\n".join([*bad, good]))

    first, *problems, last = map(json.loads, output.splitlines())
    assert first == last
    assert first["tools"] == ["math.factorial", "math.sum"]
    causes = ["not JSON", 'with a "text"', '"history" must', "UTF-8", "nested", "longer than 1 MB"]
    for number, (problem, cause) in enumerate(zip(problems, causes, strict=True), 3):
        assert problem["error"].startswith(f"Line {number}: ")
        assert cause in problem["error"]
    assert (command.returncode, errors.count(b"Line ")) == (1, 6)
