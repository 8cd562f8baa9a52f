from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from config.celery import app
from config.startup import load_tools
from tools.declare import registry


class Command(BaseCommand):
    help = "Run a Celery worker, which runs the tools."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.EMBEDDED:
            raise CommandError(
                "A separate worker needs DATABASE_URL and REDIS_URL. "
                "Without them, `handrail serve` runs the tools itself."
            )
        load_tools()
        self.stdout.write(f"The worker is starting, with {len(registry.tools)} tools.")
        self.stdout.flush()
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.start(["--quiet", "worker", *quiet])
