import asyncio
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tools import ToolContext, ToolError, sandbox
from tools.sandbox import run_python

CTX = ToolContext(user=None, conversation_id="c", idempotency_key="k")


def complete(coroutine):
    # The browser tests leave an event loop running on the main thread.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def run(code):
    return complete(run_python(CTX, code))


def refusal(code):
    with pytest.raises(ToolError) as raised:
        run(code)
    assert raised.value.code == "INVALID_ARGUMENTS"
    return f"{raised.value.message} {raised.value.suggestion}"


@pytest.mark.parametrize(
    ("code", "output", "value"),
    [
        ("from decimal import Decimal as D\nD('0.1') + D('0.2')", "", "0.3"),
        ("print('é'); 2**70  # big", "é\n", str(2**70)),
        ("sorted([\n  2,\n  1,\n])", "", "[1, 2]"),
        ("print(1)", "1\n", None),
        ("x = 1", "", None),
    ],
)
def test_it_returns_what_was_printed_and_the_last_expression(code, output, value):
    assert run(code) == {"output": output, "value": value}


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("x = 0\n1 / x", "ZeroDivisionError on line 2"),
        ("print('so far')\n[][0]", "so far"),
        ("def f(:", "SyntaxError on line 1"),
        ("'\ud800'", "invalid characters"),
        ("import socket", "only the modules"),
        ("while True: pass", "end every loop"),
        ("import time\ntime.sleep(5)", "do not sleep"),
        ("'a' * 10**8", "memory limit"),
        ("print('a' * 30_000)", "printed more than"),
        ("'a' * 30_000", "last expression is over"),
        ("def f(): f()\nf()", "Use a loop"),
    ],
)
def test_a_fault_or_a_limit_is_explained_and_the_next_run_works(code, told, monkeypatch):
    assert run("1")["value"] == "1"
    with monkeypatch.context() as patch:
        patch.setattr(sandbox, "MAX_SECONDS", 0.5)
        assert told in refusal(code)
    assert run("2")["value"] == "2"


def test_files_are_out_of_reach(tmp_path):
    (tmp_path / "kept").write_text("private")
    assert "no files" in refusal(f"open({str(tmp_path / 'kept')!r}).read()")
    assert "no files" in refusal(f"open({str(tmp_path / 'made')!r}, 'w').write('x')")
    assert not (tmp_path / "made").exists()


def test_runs_share_nothing():
    run("earlier = 1")
    assert "NameError" in refusal("earlier")


def test_cancelled_runs_give_up_their_interpreters():
    async def scenario():
        for _ in range(6):
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(run_python(CTX, "while True: pass"), 0.1)
        return await run_python(CTX, "1")

    started = time.monotonic()
    assert complete(scenario())["value"] == "1"
    assert time.monotonic() - started < sandbox.MAX_SECONDS


def test_importing_it_does_not_load_the_interpreter():
    code = "import sys, tools.sandbox; sys.exit('pydantic_monty' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
