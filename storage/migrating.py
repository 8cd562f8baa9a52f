from typing import Any

from django.db import migrations


def without_checks(app: str, changes: list[migrations.AlterField]) -> Any:
    """For fields that change from positive to plain integers.

    SQLite would copy its table for each, so there the checks stay, where they cost nothing.
    """

    def drop(apps: Any, editor: Any) -> None:
        for change in changes if editor.connection.vendor == "postgresql" else ():
            table = apps.get_model(app, change.model_name)._meta.db_table
            editor.execute(
                f'ALTER TABLE "{table}" DROP CONSTRAINT IF EXISTS "{table}_{change.name}_check"'
            )

    dropping = migrations.RunPython(drop, migrations.RunPython.noop)
    return migrations.SeparateDatabaseAndState([dropping], list(changes))
