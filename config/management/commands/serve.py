import signal
import socket
import threading
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import celery.worker.state
import uvicorn
from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection
from django.urls import get_resolver
from filelock import FileLock, Timeout

from accounts.first_admin import issue_setup_secret
from agent.model.endpoints import endpoints_in_force
from agent.routing import router
from config.asgi import application
from config.celery import app
from config.http import MAX_BODY_BYTES
from config.startup import load_tools, prepare_database, settle_heap
from evals.publishing import check_deploy
from evals.runs.queue import QUEUE
from evals.runs.worker import taking_runs
from tools.catalog_store import current_catalog, store_declarations
from tools.registry import registry
from tools.supervisor import supervisor

_NO_MODEL = """\
No model is set, so the assistant cannot answer yet. Set one in the console, or start with:
  HANDRAIL_MODEL    the model's name
  OPENAI_API_KEY    its key, if it needs one
  OPENAI_BASE_URL   its address, unless it is OpenAI's, e.g. http://localhost:11434/v1 for Ollama
Or run `handrail demo`, which brings a small local model."""


class Command(BaseCommand):
    help = "Migrate, then serve. Without REDIS_URL, the worker runs in this process too."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        with ExitStack() as stack:
            if settings.EMBEDDED:
                stack.enter_context(_sole_use_of_data_dir())
            listener = stack.enter_context(_listen(host, port))
            load_tools()
            prepare_database()
            self.deploy()
            router.warm(current_catalog())
            if settings.EMBEDDED:
                stack.enter_context(_embedded_worker())
            settings.SITE_URL = _address(host, listener).rstrip("/")
            stack.enter_context(self.alongside(f"{settings.SITE_URL}/"))
            if settings.EMBEDDED:  # Only now, as the demo has just chosen its model.
                stack.enter_context(taking_runs())
            connection.close()
            _run(application, listener)

    def deploy(self) -> None:
        check_deploy(store_declarations(registry))

    @contextmanager
    def alongside(self, address: str) -> Iterator[None]:
        """Greet the user, and hold whatever else lives as long as the server."""
        self.say(f"Handrail is at {address}")
        if secret := issue_setup_secret():
            self.say(f"Create the first admin with this one-time link: {address}setup/{secret}/")
        endpoints = endpoints_in_force()
        if not endpoints.main.is_set:
            self.say(_NO_MODEL)
        elif "main" in endpoints.from_console and settings.MODEL_NAME:
            self.say("The model that is set in the console is used, and not HANDRAIL_MODEL.")
        yield

    def say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()


def _run(application: Any, listener: socket.socket) -> None:
    get_resolver().check()  # Loads the views now, rather than in the first request.
    settle_heap()
    config = uvicorn.Config(
        application,
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=MAX_BODY_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=5,
    )
    # Uvicorn raises the signal again once it has stopped, and the worker has yet to be waited for.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"Cannot listen on {host}:{port}: {error}. Try another --port."
        ) from None


def _address(host: str, listener: socket.socket) -> str:
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(name)
    return f"{settings.PUBLIC_URL or f'http://{name}:{listener.getsockname()[1]}'}/"


@contextmanager
def _sole_use_of_data_dir() -> Iterator[None]:
    try:
        lock = FileLock(settings.DATA_DIR / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise CommandError(
            f"Another server is using {settings.DATA_DIR}. Stop it, set HANDRAIL_DATA_DIR to "
            "another folder, or use PostgreSQL and Redis to run several."
        ) from None
    with lock:
        yield


@contextmanager
def _embedded_worker() -> Iterator[None]:
    worker: Any = app.WorkController(
        queues=[app.conf.task_default_queue, QUEUE],
        without_heartbeat=True,
        without_gossip=True,
        without_mingle=True,
    )
    thread = threading.Thread(target=worker.start, name="worker", daemon=True)
    thread.start()
    try:
        yield
    finally:
        # An exit status, which is how Celery is asked to stop.
        celery.worker.state.should_stop = 0  # type: ignore[assignment]
        thread.join()
        supervisor.drain()
