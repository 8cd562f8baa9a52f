"""Writes that land together, and only if one guarding row is still as it was read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, cast

from django.db import connection, transaction
from django.db.models import CharField, Model

from storage.statements import execute, on_postgresql
from storage.tables import M, Table, table_of

Statement = tuple[str, list[Any]]


class Batch:
    def __init__(self) -> None:
        self._inserts: defaultdict[type[Model], list[Model]] = defaultdict(list)
        self._changes: dict[Model, dict[str, Any]] = {}

    def __bool__(self) -> bool:
        return bool(self._inserts or self._changes)

    def insert(self, instance: Model) -> None:
        """The instance is written as it stands when the batch is."""
        self._inserts[type(instance)].append(instance)

    def inserted(self, model: type[M]) -> list[M]:
        return cast(list[M], self._inserts.get(model, []))

    def change(self, instance: Model, **changes: Any) -> None:
        vars(instance).update(changes)
        if not any(instance is new for new in self._inserts.get(type(instance), ())):
            self._changes.setdefault(instance, {}).update(changes)

    def write(self, guard: Model, where: Mapping[str, Any], changes: Mapping[str, Any]) -> bool:
        """Change the guard's row if it matches `where`, and with it write all the rest."""
        head, parameters = _update(guard, where, changes)
        if not on_postgresql():
            with transaction.atomic(savepoint=False):
                if not execute(f"{head} RETURNING 1", parameters):
                    return False
                for statement in self._statements(""):
                    execute(*statement)
            return True
        # One statement is one round trip, and needs no BEGIN or COMMIT to be atomic.
        parts = [f"WITH guard AS ({head} RETURNING 1)"]
        for number, (sql, more) in enumerate(self._statements("EXISTS (SELECT FROM guard)")):
            parts.append(f"part{number} AS ({sql})")
            parameters += more
        return bool(execute(f"{', '.join(parts)} SELECT * FROM guard", parameters))

    def _statements(self, condition: str) -> Iterator[Statement]:
        for instance, changes in self._changes.items():
            sql, parameters = _update(instance, {}, changes)
            yield f"{sql} AND {condition}" if condition else sql, parameters
        for model, instances in self._inserts.items():
            table = table_of(model)
            source = f"VALUES {', '.join([_marks(table)] * len(instances))}"
            if condition:
                source = f"SELECT * FROM ({source}) AS new WHERE {condition}"
            parameters = [value for instance in instances for value in table.row(instance)]
            yield f"INSERT INTO {table.name} ({table.columns}) {source}", parameters


def _update(instance: Model, where: Mapping[str, Any], changes: Mapping[str, Any]) -> Statement:
    table = table_of(type(instance))
    assignments, values = table.assignments(changes)
    condition, parameters = table.condition({"id": instance.pk, **where})
    return f"UPDATE {table.name} SET {assignments} WHERE {condition}", values + parameters


@cache
def _marks(table: Table[Any]) -> str:
    if not on_postgresql():
        return f"({', '.join(['%s'] * len(table.names))})"
    # A cast to varchar(n) would cut a value that is too long, where an insert refuses it.
    types = [
        "text" if isinstance(field, CharField) else field.cast_db_type(connection)
        for field in table.fields.values()
    ]
    return f"({', '.join(f'%s::{name}' for name in types)})"
