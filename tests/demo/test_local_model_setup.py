"""Choosing weights, and the failures before a server runs. The hub is a loopback stand-in."""

import importlib.util
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from demo.local_model import LocalModel, LocalModelError

needs_extra = pytest.mark.skipif(
    not importlib.util.find_spec("xllamacpp"), reason="the local-model extra is not installed"
)
WEIGHTS = b"not a model" * 1000


class Hub(BaseHTTPRequestHandler):
    files = ("tiny-Q8_0.gguf", "tiny-Q4_K_M.gguf", "mmproj-Q4_K_M.gguf")

    def do_GET(self):
        if self.path.startswith("/api/models/sample/tiny/tree/"):
            rows = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in self.files]
            self.answer(200, json.dumps(rows).encode())
        elif self.path.removeprefix("/sample/tiny/resolve/main/") in self.files:
            self.answer(200, WEIGHTS, {"X-Repo-Commit": "a" * 40, "ETag": "b" * 40})
        else:
            self.answer(404, b"", {"X-Error-Code": "RepoNotFound"})

    do_HEAD = do_GET

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        """Keeps the test output quiet."""


@pytest.fixture
def fetch(tmp_path):
    """Fetches weights in a new process, because the hub client reads its settings on import."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def run(source, *, offline=False):
        environment = {
            "HOME": str(tmp_path),
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_OFFLINE": str(int(offline)),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "PYTHONPATH": ":".join(sys.path),
        }
        code = (
            "from demo.local_model.weights import fetch_weights\n"
            f"print(fetch_weights({source!r}, print).name)"
        )
        done = subprocess.run(
            [sys.executable, "-c", code], env=environment, capture_output=True, text=True
        )
        return done.stdout + done.stderr.rstrip().rpartition("\n")[2] * done.returncode

    yield run
    server.shutdown()
    server.server_close()


def failure(source):
    model = LocalModel(source)
    try:
        with pytest.raises(LocalModelError) as caught:
            model.start(lambda sentence, fraction: None)
    finally:
        model.stop()
    return str(caught.value)


def test_without_the_extra_the_settings_are_known_and_start_says_what_to_install():
    code = (
        "import sys\n"
        "sys.modules.update(xllamacpp=None, gguf=None, huggingface_hub=None, django=None)\n"
        "from demo.local_model import LocalModel\n"
        "model = LocalModel(None)\n"
        "print(model.environment()['OPENAI_BASE_URL'])\n"
        "model.start(print)"
    )
    environment = {"PYTHONPATH": ":".join(sys.path)}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert done.stdout.startswith("http://127.0.0.1:")
    assert "LocalModelError: The local model needs xllamacpp" in done.stderr


@needs_extra
class TestWithTheExtra:
    def test_a_repository_is_downloaded_with_progress_and_then_works_offline(self, fetch):
        first = fetch("sample/tiny")
        assert "Downloading tiny-Q4_K_M.gguf (0 MB) 1.0" in first
        assert first.endswith("tiny-Q4_K_M.gguf\n")
        assert fetch("sample/tiny", offline=True).endswith("None\ntiny-Q4_K_M.gguf\n")

    def test_one_file_of_a_repository_can_be_named(self, fetch):
        assert fetch("sample/tiny/tiny-Q8_0.gguf").endswith("1.0\ntiny-Q8_0.gguf\n")

    def test_an_unknown_repository_is_named(self, fetch):
        assert "LocalModelError: There is no sample/typo" in fetch("sample/typo")

    def test_no_network_on_the_first_run_is_explained(self, fetch):
        assert "LocalModelError: The hub cannot be reached" in fetch(None, offline=True)

    @pytest.mark.parametrize("source", ["/no/such.gguf", "models/such.gguf", "such", "~nobody0/x"])
    def test_a_missing_file_is_named(self, source):
        assert f"There is no file or folder {source}" in failure(source)

    def test_a_folder_must_hold_one_model(self, tmp_path):
        assert "holds no .gguf" in failure(str(tmp_path))
        for name in ("a.gguf", "b-00001-of-00002.gguf", "b-00002-of-00002.gguf"):
            (tmp_path / name).touch()
        assert "several models: a.gguf, b-00001-of-00002.gguf. Name one" in failure(str(tmp_path))

    def test_a_broken_file_is_reported_in_the_servers_words(self, tmp_path):
        (tmp_path / "broken.gguf").write_bytes(WEIGHTS)
        message = failure(str(tmp_path))
        assert "ended while loading" in message
        assert "broken.gguf" in message
