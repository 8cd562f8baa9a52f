"""What a command needs in place before it can work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from tools.catalog import Catalog
from tools.catalog_store import current_catalog, store_declarations
from tools.errors import DefinitionError
from tools.registry import load_modules, registry

# Any number will do, so long as every process uses the same one.
_MIGRATION_LOCK = 0x68616E64


def prepare_database() -> None:
    """Migrate, one process at a time."""
    with _migration_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def load_tools() -> None:
    try:
        load_modules(settings.TOOL_MODULES)
    except DefinitionError as error:
        raise CommandError(str(error)) from None


def settle_heap() -> None:
    """Spare the garbage collector the modules just loaded, and objects that last one round."""
    gc.freeze()
    gc.set_threshold(20_000)


def stored_catalog() -> Catalog:
    prepare_database()
    # Once a server has declared its tools they stand: this shell may list other modules.
    if settings.TOOL_MODULES and not any(t.declared for t in current_catalog().tools.values()):
        load_tools()
        store_declarations(registry)
    return current_catalog()


@contextmanager
def _migration_lock() -> Iterator[None]:
    if settings.EMBEDDED:
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            with connection.cursor() as cursor:
                cursor.execute("PRAGMA journal_mode=WAL")  # Kept in the file from now on.
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
