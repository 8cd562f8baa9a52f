"""A model's table as hand-built SQL needs it: names, and conversions to and from the driver."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model

from storage.fields import JSONText

M = TypeVar("M", bound=Model)

_OPERATORS = {"": "=", "gt": ">", "gte": ">=", "lt": "<", "ne": "<>"}


class Table(Generic[M]):
    def __init__(self, model: type[M]) -> None:
        self.model, self.name = model, f'"{model._meta.db_table}"'
        self.fields = {field.attname: field for field in model._meta.concrete_fields}
        self.names = list(self.fields)
        self.columns = ", ".join(f'"{field.column}"' for field in self.fields.values())
        self.qualified = ", ".join(f'{self.name}."{f.column}"' for f in self.fields.values())
        self._writers: dict[str, Callable[[Any], Any]] = {}
        self._readers: list[tuple[int, Callable[..., Any], Any]] = []
        for index, (name, field) in enumerate(self.fields.items()):
            # psycopg takes every other value as it is.
            if isinstance(field, JSONText) or not on_postgresql():
                self._writers[name] = lambda v, f=field: f.get_db_prep_value(v, connection)  # type: ignore[misc]
            column: Any = field.get_col(model._meta.db_table)
            readers = connection.ops.get_db_converters(column) + column.get_db_converters(
                connection
            )
            self._readers += [(index, read, column) for read in readers]

    def parameters(self, values: Iterable[tuple[str, Any]]) -> list[Any]:
        writers = self._writers
        return [
            writers[name](value) if value is not None and name in writers else value
            for name, value in values
        ]

    def row(self, instance: Model) -> list[Any]:
        return self.parameters((name, instance.__dict__[name]) for name in self.names)

    def instance(self, row: Sequence[Any]) -> M:
        values = list(row)
        for index, read, column in self._readers:
            if values[index] is not None:
                values[index] = read(values[index], column, connection)
        return self.model.from_db(DEFAULT_DB_ALIAS, self.names, values)

    def assignments(self, changes: Mapping[str, Any]) -> tuple[str, list[Any]]:
        sql = ", ".join([f'"{self.fields[name].column}" = %s' for name in changes])
        return sql, self.parameters(changes.items())

    def condition(self, where: Mapping[str, Any]) -> tuple[str, list[Any]]:
        """Spelled as in `filter()`: `field`, or `field__gt|gte|lt|ne`, with None for null."""
        terms, values = [], []
        for lookup, value in where.items():
            name, _, operator = lookup.partition("__")
            column = f'{self.name}."{self.fields[name].column}"'
            if value is None:
                terms.append(f"{column} IS {'NOT ' if operator == 'ne' else ''}NULL")
            else:
                terms.append(f"{column} {_OPERATORS[operator]} %s")
                values.append((name, value))
        return " AND ".join(terms), self.parameters(values)


table_of: Callable[[Any], Table[Any]] = cache(Table)


@cache
def on_postgresql() -> bool:
    return connection.vendor == "postgresql"


def execute(sql: str, parameters: Sequence[Any]) -> list[Any]:
    """Run one statement in the thread's connection and transaction, and return any rows."""
    db: Any = connections[DEFAULT_DB_ALIAS]
    if not on_postgresql():
        with db.cursor() as cursor:
            cursor.execute(sql, parameters)
            return list(cursor.fetchall())
    # Django's own cursor would have the server parse and plan the statement every time.
    if db.connection is None:
        db.ensure_connection()
    cursor = getattr(db, "prepared_cursor", None)
    if cursor is None or cursor.connection is not db.connection:
        cursor = db.prepared_cursor = psycopg.RawCursor(db.connection)
    with db.wrap_database_errors:
        cursor.execute(_numbered(sql), parameters, binary=True)
        return cursor.fetchall() if cursor.rownumber is not None else []


def execute_unflushed(sql: str, parameters: Sequence[Any]) -> list[Any]:
    """For a statement that ends in RETURNING, and whose loss in a crash would do no harm.

    PostgreSQL does not wait for the disk, unless the statement is part of a larger transaction.
    """
    if not on_postgresql() or connection.in_atomic_block:
        return execute(sql, parameters)
    found = execute(f"{sql}, set_config('synchronous_commit', 'off', true)", parameters)
    return [row[:-1] for row in found]


@lru_cache(maxsize=1024)
def _numbered(sql: str) -> bytes:
    """PostgreSQL's own placeholders. psycopg caches this only for statements shorter than ours."""
    numbers = itertools.count(1)
    return re.sub("%s", lambda _: f"${next(numbers)}", sql).encode()
