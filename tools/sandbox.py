"""Exact calculation for the model, in a Python interpreter that has no files and no network."""

import ast
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from tools.errors import Code, ToolError
from tools.signature import ToolContext

if TYPE_CHECKING:
    from pydantic_monty import AsyncMonty, MontyError

MAX_SECONDS = 5.0
MAX_SLEEP_SECONDS = 1.0
MAX_MEMORY = 64 * 2**20
MAX_OUTPUT = 20_000
MAX_CODE = 20_000
_WORKERS = 4
_WAIT_FOR_WORKER = 10.0

_TOO_SLOW = "Do less work: use a formula or a smaller range, end every loop, and do not sleep."
_TOO_BIG = "Keep less in memory, and print only the figures that you need."
_NO_ACCESS = "There are no files, network or environment. Put the data in the code."
_ADVICE: dict[type[BaseException], str] = {
    TimeoutError: _TOO_SLOW,
    MemoryError: _TOO_BIG,
    RecursionError: "Use a loop in place of recursion.",
    ImportError: "Use only the modules that this tool's description lists.",
    OSError: _NO_ACCESS,
}

_pools: list["AsyncMonty"] = []


async def run_python(
    ctx: ToolContext,
    code: Annotated[str, Field(max_length=MAX_CODE, description="A complete Python program.")],
) -> dict[str, str | None]:
    """Run Python for an exact answer: sums, percentages, dates, sorting or counting.
    Not for looking anything up.

    Returns what the code prints and the value of its last expression. Use decimal for money.
    Each run starts empty, so put the data in the code: there are no files, network or other tools.
    This is a subset of Python, without `yield`. It has math, decimal, statistics, datetime, json,
    re, csv, collections, itertools, functools, random, hashlib and base64, and not numpy, pandas,
    fractions, string, io or zoneinfo. A run may take 5 seconds.
    """
    # Imported here because most processes never run this tool, and the library is 11 MB.
    from pydantic_monty import CollectString, MontyError

    program = _ending_in_text(code)
    printed = CollectString(max_bytes=MAX_OUTPUT)
    checkout = (await _pool()).checkout(
        limits={
            "max_feed_duration_secs": MAX_SECONDS,
            "max_total_sleep_secs": MAX_SLEEP_SECONDS,
            "max_memory": MAX_MEMORY,
        }
    )
    try:
        async with checkout as session:
            try:
                value = await session.feed_run(program, print_callback=printed)
            except MontyError as error:
                raise _fault(error, printed.output) from None
    except TimeoutError:
        raise ToolError(Code.UNAVAILABLE, "Every Python interpreter is busy.") from None
    if value is not None and len(value) > MAX_OUTPUT:
        raise _invalid(f"The last expression is over {MAX_OUTPUT} characters long.", _TOO_BIG)
    return {"output": printed.output, "value": value}


async def _pool() -> "AsyncMonty":
    from pydantic_monty import AsyncMonty

    if not _pools:
        # With no standing workers, the pool that loses a race to be first holds no process.
        pool = AsyncMonty(
            min_processes=0,
            max_processes=_WORKERS,
            checkout_timeout=_WAIT_FOR_WORKER,
            request_timeout=MAX_SECONDS + MAX_SLEEP_SECONDS + 2,
        )
        _pools.append(await pool.__aenter__())
    return _pools[0]


def _ending_in_text(code: str) -> str:
    """The code, changed so that its last expression is written out inside the sandbox.

    A list that holds itself twice, forty levels deep, is tiny until something prints it. That has
    to happen under the limits, and not in this process.
    """
    if len(code) > MAX_CODE:
        raise _invalid(f"The code is over {MAX_CODE} characters long.")
    try:
        statements = ast.parse(code).body
    except SyntaxError as error:
        raise _invalid(f"SyntaxError on line {error.lineno or 1}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise _invalid("The code is nested too deeply or holds invalid characters.") from None
    if not statements or not isinstance(last := statements[-1], ast.Expr):
        return code
    lines = code.encode().splitlines(keepends=True)
    before = b"".join(lines[: last.lineno - 1]) + lines[last.lineno - 1][: last.col_offset]
    return (
        f"{before.decode()}_last = ({ast.get_source_segment(code, last)})\n"
        f"None if _last is None else f'{{_last}}'[:{MAX_OUTPUT + 1}]"
    )


def _fault(error: "MontyError", printed: str) -> ToolError:
    from pydantic_monty import MontyCrashedError, MontyRuntimeError, MontySyntaxError

    if isinstance(error, MontyCrashedError):
        if error.timed_out:
            return _invalid(f"The code ran for more than {MAX_SECONDS:g} seconds.", _TOO_SLOW)
        return _invalid("The interpreter stopped, probably for lack of memory.", _TOO_BIG)
    cause = error.exception()
    if isinstance(cause, MemoryError) and str(cause).endswith(f"> {MAX_OUTPUT} bytes"):
        return _invalid(f"The code printed more than {MAX_OUTPUT} bytes.", _TOO_BIG)
    frames = error.traceback() if isinstance(error, MontyRuntimeError | MontySyntaxError) else []
    where = f" on line {frames[-1].line}" if frames else ""
    message = f"{type(cause).__name__}{where}: {str(cause)[:500]}"
    if printed:
        message += f"\nPrinted last: {printed[-500:]}"
    return _invalid(message, next((_ADVICE[k] for k in _ADVICE if isinstance(cause, k)), None))


def _invalid(message: str, suggestion: str | None = None) -> ToolError:
    return ToolError(
        Code.INVALID_ARGUMENTS, message, suggestion=suggestion or "Correct the code and run it."
    )
