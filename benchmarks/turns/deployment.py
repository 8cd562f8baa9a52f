"""The server-side processes of one stack: starting them, counting their CPU, ending them."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import psutil

from benchmarks.turns import BenchmarkError
from benchmarks.turns.mock_model import MODEL
from tests.support.servers import HOST, Postgres, Redis, free_port, pinned

CHECKOUT = Path(__file__).resolve().parents[2]
START_SECONDS = 180


class Deployment(ExitStack):
    def __init__(self, *, cpus: set[int], model_url: str, tools: int) -> None:
        super().__init__()
        self.port = free_port()
        self.url = f"http://{HOST}:{self.port}"
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="handrail-")))
        # Built from nothing, so that a real key, database or tracing service in the caller's
        # environment cannot reach a stack.
        self.env = {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(self.folder),
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(CHECKOUT),
            "PYTHONUNBUFFERED": "1",
            "OPENAI_BASE_URL": model_url,
            "OPENAI_API_KEY": MODEL,
            "SHOP_TOOLS": str(tools),
        }
        self._cpus = cpus
        self._pids: dict[str, int] = {}
        self._programs: dict[str, subprocess.Popen[bytes]] = {}
        self._log = self.folder / "servers.log"
        self._log.touch()

    def add_postgres(self) -> None:
        server = self.enter_context(Postgres(cpus=self._cpus))
        self.env["DATABASE_URL"] = server.create_database("benchmark")
        self._pids["postgres"] = server.pid

    def add_redis(self) -> None:
        server = self.enter_context(Redis(cpus=self._cpus))
        self.env["REDIS_URL"] = server.url
        self._pids["redis"] = server.pid

    def add_program(self, part: str, command: Sequence[str]) -> None:
        with self._log.open("ab") as log, pinned(self._cpus):
            process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=log, stderr=log
            )
        self.callback(_end, process)
        self._programs[part] = process
        self._pids[part] = process.pid

    def output_of(self, command: Sequence[str]) -> str:
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise BenchmarkError(f"{' '.join(command)} failed:\n{done.stderr}")
        return done.stdout.strip()

    def wait_until_ready(self, path: str) -> None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            self.check_health()
            connection = HTTPConnection(HOST, self.port, timeout=5)
            try:
                with suppress(OSError, HTTPException):
                    connection.request("GET", path)
                    if connection.getresponse().status == 200:
                        return
            finally:
                connection.close()
            time.sleep(0.2)
        raise BenchmarkError(f"{path} did not answer 200 within {START_SECONDS} s")

    def check_health(self) -> None:
        for part, process in self._programs.items():
            if process.poll() is not None:
                raise BenchmarkError(f"the {part} process exited with {process.returncode}")
        # A write that fails in a background task shows nowhere else, and would look cheap.
        log = self._log.read_bytes()
        if b"Traceback (most recent call last)" in log:
            raise BenchmarkError("a server logged an exception")
        if b"Routing by words alone" in log:
            raise BenchmarkError("the router's embedder could not be loaded")

    def log_tail(self) -> str:
        log = self._log.read_text(errors="replace")
        first_exception = log.find("Traceback (most recent call last)")
        return log[first_exception:][:6000] if first_exception >= 0 else log[-3000:]

    def cpu_seconds(self) -> dict[str, float]:
        return {part: tree_cpu_seconds(pid) for part, pid in self._pids.items()}


def tree_cpu_seconds(pid: int) -> float:
    """User and system time of a process and all its descendants, living or not."""
    root = psutil.Process(pid)
    while True:
        # The kernel adds a child's time to its parent's when it is reaped. One reaped during
        # the reading would be counted twice or not at all, so read until the tree holds still.
        children = root.children(recursive=True)
        with suppress(psutil.NoSuchProcess):
            times = [process.cpu_times() for process in (root, *children)]
            if set(children) == set(root.children(recursive=True)):
                return float(
                    sum(t.user + t.system + t.children_user + t.children_system for t in times)
                )


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is not None:
        return
    children = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(10)
    process.kill()
    process.wait()
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
