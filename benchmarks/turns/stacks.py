"""The stacks under test: how each is started and which client talks to it."""

import os
import secrets
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from huggingface_hub.constants import HF_HOME

from benchmarks.turns import BenchmarkError
from benchmarks.turns.clients import (
    Browser,
    talk_to_chainlit,
    talk_to_handrail,
    talk_to_thin_socket,
)
from benchmarks.turns.deployment import Deployment
from benchmarks.turns.mock_model import MODEL
from benchmarks.turns.peer_environment import PEERS, peer_environment
from benchmarks.turns.script import Turn
from tests.support.servers import HOST

USERS = 8
BASELINE = "handrail"

_SIGN_IN = """
from django.test import Client
from accounts.models import User
for user in User.objects.all():
    (browser := Client()).force_login(user)
    print(browser.session.session_key)
"""

Headers = dict[str, str]


@dataclass(frozen=True)
class Stack:
    start: Callable[[Deployment], list[Headers]]
    """Starts the servers and returns the headers of each user's requests."""
    talk: Callable[[Browser, Turn], Awaitable[None]] = talk_to_thin_socket
    postgres: bool = False
    puts_off_seconds: float = 0
    """How long after a turn some of its work may still begin."""


def start_handrail(deployment: Deployment, *, cookies: bool = False) -> list[Headers]:
    handrail = str(Path(sys.executable).with_name("handrail"))
    if not Path(handrail).exists():
        raise BenchmarkError(f"{handrail} is missing: install Handrail in this environment")
    if in_production := "DATABASE_URL" in deployment.env:
        deployment.add_redis()
    deployment.env |= {
        "HANDRAIL_SECRET_KEY": secrets.token_urlsafe(50),
        "HANDRAIL_DATA_DIR": str(deployment.folder / "data"),
        "HANDRAIL_MODEL": MODEL,
        "HANDRAIL_TOOLS": "benchmarks.turns.handrail_tools",
        # Out of reach but not off, so that the limiter's cost is counted.
        "HANDRAIL_RATE_LIMIT": "1000000/min",
        "HANDRAIL_USER_DAILY_TOKENS": str(10**12),
    }
    # The router's default embedder comes from the caller's own hub cache.
    deployment.env |= {"HF_HOME": HF_HOME} | {
        name: value for name, value in os.environ.items() if name.startswith(("HF_HUB_", "SSL_"))
    }
    deployment.add_program("web", [handrail, "serve", "--port", str(deployment.port)])
    deployment.wait_until_ready("/healthz")
    if in_production:
        deployment.add_program("worker", [handrail, "worker"])
    tokens = [deployment.output_of([handrail, "token", f"user{n}"]) for n in range(USERS)]
    if not cookies:
        return [{"Authorization": f"Bearer {token}"} for token in tokens]
    csrf = secrets.token_hex(16)
    keys = deployment.output_of([handrail, "shell", "--no-imports", "-c", _SIGN_IN]).split()
    return [{"Cookie": f"sessionid={key}; csrftoken={csrf}", "X-CSRFToken": csrf} for key in keys]


def start_chainlit(deployment: Deployment, frame_seconds: float = 0) -> list[Headers]:
    deployment.env["FRAME_SECONDS"] = str(frame_seconds)
    app = str(PEERS / "chainlit_app.py")
    return _start_peer(deployment, ["chainlit", "run", app, "--headless"], ready="/auth/config")


def start_thin_socket(module: str, deployment: Deployment) -> list[Headers]:
    command = ["uvicorn", f"benchmarks.peers.{module}:app", "--log-level", "warning"]
    return _start_peer(deployment, command, ready="/healthz")


def _start_peer(deployment: Deployment, command: list[str], *, ready: str) -> list[Headers]:
    folder = peer_environment()
    deployment.env |= {
        "MODEL": MODEL,
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),  # Not beside the checkout's sources.
        "OPENAI_AGENTS_DISABLE_TRACING": "1",
        "LANGSMITH_TRACING": "false",
        "OTEL_SDK_DISABLED": "true",
        "TRACELOOP_TELEMETRY": "false",
    }
    address = ["--host", HOST, "--port", str(deployment.port)]
    deployment.add_program("web", [str(folder / "bin" / "python"), "-m", *command, *address])
    deployment.wait_until_ready(ready)
    return [{}] * USERS


_handrail = Stack(start_handrail, talk_to_handrail, postgres=True, puts_off_seconds=5.5)
STACKS = {
    BASELINE: _handrail,
    "handrail-browser": replace(
        _handrail,
        start=partial(start_handrail, cookies=True),
        talk=partial(talk_to_handrail, with_id=True),
    ),
    "handrail-embedded": replace(_handrail, postgres=False),
    "chainlit": Stack(start_chainlit, talk_to_chainlit),
    "chainlit-postgres": Stack(start_chainlit, talk_to_chainlit, postgres=True),
    "chainlit-framed": Stack(
        partial(start_chainlit, frame_seconds=0.05), talk_to_chainlit, postgres=True
    ),
    "agents-sqlite": Stack(partial(start_thin_socket, "agents_sdk")),
    "agents-postgres": Stack(partial(start_thin_socket, "agents_sdk"), postgres=True),
    "langgraph": Stack(partial(start_thin_socket, "langgraph_agent"), postgres=True),
}
COMPARED = [name for name in STACKS if not name.startswith(f"{BASELINE}-")]
