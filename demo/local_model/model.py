"""The local model's life: its address, its weights and the child process that serves them."""

import importlib.util
import json
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import IO

from demo.local_model.errors import LocalModelError
from demo.local_model.progress import Progress, Report
from demo.local_model.source import is_smollm2, model_name

HOST = "127.0.0.1"
EXTRA_MODULES = ("xllamacpp", "gguf", "huggingface_hub")
SERVER_SCRIPT = Path(__file__).with_name("server.py")
SMOLLM2_TEMPLATE = Path(__file__).with_name("smollm2.jinja")
CONTEXT_TOKENS = 4096
# Two cores need two minutes to read a full context, and may be busy with another chat first.
CALL_SECONDS = 300
LOAD_SECONDS = 600
# SmolLM2 picks tools best without sampling, and a reply that runs on is a loop.
SMOLLM2_OPTIONS = {"temperature": 0, "max_tokens": 200}
# An unknown model keeps its own sampling settings and gets room to reason.
OTHER_OPTIONS = {"max_tokens": 1024}


class LocalModel:
    """An OpenAI-compatible server on loopback. `source` is the setting HANDRAIL_LOCAL_MODEL."""

    def __init__(self, source: str | None) -> None:
        self._source = (source or "").strip() or None
        self._key = secrets.token_urlsafe(32)
        # Bound but not listening, so nothing else is given the port during a long download.
        self._reservation = socket.socket()
        self._reservation.bind((HOST, 0))
        self._port: int = self._reservation.getsockname()[1]
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def environment(self) -> dict[str, str]:
        """The settings that point Handrail at this model. They hold before `start`."""
        options = SMOLLM2_OPTIONS if is_smollm2(self._source) else OTHER_OPTIONS
        return {
            "OPENAI_BASE_URL": f"http://{HOST}:{self._port}/v1",
            "OPENAI_API_KEY": self._key,
            "HANDRAIL_MODEL": model_name(self._source),
            "HANDRAIL_OFFER": "narrow",
            "HANDRAIL_MODEL_API": "chat",
            "HANDRAIL_CONTEXT_TOKENS": str(CONTEXT_TOKENS),
            "HANDRAIL_MODEL_TIMEOUT": str(CALL_SECONDS),
            "HANDRAIL_MODEL_OPTIONS": json.dumps(options),
        }

    def start(self, report: Report) -> None:
        """Fetch the weights and serve them. Returns when the server can answer."""
        _require_extra()
        # Imported late because it needs the optional extra.
        from demo.local_model.weights import fetch_weights

        progress = Progress(report, self._stopped)
        weights = fetch_weights(self._source, progress)
        with tempfile.TemporaryFile() as log:
            child = self._spawn(weights, log)
            try:
                self._wait_until_healthy(child, log, progress)
            except BaseException:
                self.stop()
                raise

    def stop(self) -> None:
        """End the server, or a `start` in another thread. Safe to call at any time, and twice."""
        with self._lock:
            self._stopped.set()
            self._reservation.close()
            child, self._child = self._child, None
        if child:
            child.kill()  # It holds nothing worth saving, and is deaf while it loads.
            child.wait()
            if child.stdin:
                with suppress(BrokenPipeError):
                    child.stdin.close()

    def _spawn(self, weights: Path, log: IO[bytes]) -> subprocess.Popen[bytes]:
        settings = {
            "weights": str(weights),
            "name": model_name(self._source),
            "template": SMOLLM2_TEMPLATE.read_text("utf-8") if is_smollm2(self._source) else "",
            "host": HOST,
            "port": self._port,
            "key": self._key,
            "context_tokens": CONTEXT_TOKENS,
        }
        with self._lock:
            if self._stopped.is_set():
                raise LocalModelError("The local model was stopped before it was ready.")
            self._reservation.close()
            # -P keeps the working directory and the script's folder off the import path. Its own
            # session keeps Ctrl-C from ending it under a turn that is still being wound up.
            child = self._child = subprocess.Popen(
                [sys.executable, "-P", str(SERVER_SCRIPT)],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            assert child.stdin is not None
            with suppress(BrokenPipeError):  # The wait that follows reports an early death.
                child.stdin.write(json.dumps(settings).encode() + b"\n")
                child.stdin.flush()
        return child

    def _wait_until_healthy(
        self, child: subprocess.Popen[bytes], log: IO[bytes], progress: Report
    ) -> None:
        deadline = time.monotonic() + LOAD_SECONDS
        while not self._is_healthy():
            exit_code = child.poll()
            progress(f"Loading {model_name(self._source)}", None)
            if exit_code is not None:
                raise LocalModelError(
                    f"The model server ended while loading (exit code {exit_code}). Check that "
                    "the file is a complete GGUF chat model and that there is enough free memory "
                    f"(3 GB for the default model). Its last words:\n{_last_lines(log)}"
                )
            if time.monotonic() > deadline:
                raise LocalModelError(
                    f"The model did not load in {LOAD_SECONDS} seconds. Free some memory, or set "
                    "HANDRAIL_LOCAL_MODEL to a smaller model."
                )
            time.sleep(0.1)

    def _is_healthy(self) -> bool:
        # Not urllib, which would send a loopback request to the user's HTTP proxy.
        with closing(HTTPConnection(HOST, self._port, timeout=2)) as connection:
            try:
                connection.request("GET", "/health")
                return connection.getresponse().status == 200
            except (OSError, HTTPException):
                return False


def _require_extra() -> None:
    if missing := [name for name in EXTRA_MODULES if importlib.util.find_spec(name) is None]:
        raise LocalModelError(
            f"The local model needs {', '.join(missing)}. In Handrail's checkout, run "
            "`pip install '.[local-model]'`, or set OPENAI_API_KEY and HANDRAIL_MODEL to use a "
            "hosted model."
        )


def _last_lines(log: IO[bytes]) -> str:
    log.seek(0)
    return "\n".join(log.read().decode(errors="replace").splitlines()[-8:])
