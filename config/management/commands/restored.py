from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.core.management import BaseCommand

from approvals.restoring import doubt_unfinished_work
from config.startup import load_tools, prepare_database, sole_use_of_data_dir
from storage.secrets import SecretText, Unreadable


class Command(BaseCommand):
    help = "Run after restoring a backup and before serving, so that no write is done twice."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        with sole_use_of_data_dir():
            load_tools()
            prepare_database()
            counts = doubt_unfinished_work()
        self.stdout.write(
            f"Writes that may have run since the backup, now under Unknown: {counts['unknown']}\n"
            f"Cards left open, as deciding them again is harmless: {counts['open']}\n"
            f"Turns stopped: {counts['stopped']}"
        )
        if locked := ", ".join(_unreadable_secrets()):
            self.stderr.write(
                f"No key opens these credentials: {locked}. Add the key that the site had at the "
                "time to HANDRAIL_ENCRYPTION_KEYS, or enter them again in the console."
            )


def _unreadable_secrets() -> Iterator[str]:
    for model in apps.get_models():
        names = [field.name for field in model._meta.fields if isinstance(field, SecretText)]
        rows = model._default_manager.values_list(*names) if names else ()
        if count := sum(any(isinstance(value, Unreadable) for value in row) for row in rows):
            yield f"{model._meta.verbose_name} ({count})"
