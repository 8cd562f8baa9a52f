"""The peers' own virtual environment, kept in the user's cache folder."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.turns import BenchmarkError

PEERS = Path(__file__).resolve().parents[1] / "peers"
REQUIREMENTS = PEERS / "requirements.txt"


def peer_environment() -> Path:
    """Return the environment's folder, building it if these pins have none yet."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    key = hashlib.sha256(REQUIREMENTS.read_bytes() + sys.version.encode()).hexdigest()[:12]
    folder = cache / "handrail" / f"benchmark-peers-{key}"
    finished = folder / "finished"
    if not finished.exists():
        print(f"Installing the peers into {folder}", file=sys.stderr)
        for command in _install_commands(folder):
            if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
                raise BenchmarkError(f"could not install the peers: {' '.join(command)} failed")
        finished.touch()
    return folder


def _install_commands(folder: Path) -> list[list[str]]:
    python = str(folder / "bin" / "python")
    install = ["pip", "install", "--quiet", "--requirement", str(REQUIREMENTS)]
    if shutil.which("uv"):
        return [
            ["uv", "venv", "--quiet", "--clear", "--python", sys.executable, str(folder)],
            ["uv", *install, "--python", python],
        ]
    return [[sys.executable, "-m", "venv", "--clear", str(folder)], [python, "-m", *install]]
