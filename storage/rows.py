"""Single-table statements whose SQL is built once.

The ORM compiles a query anew each time, which costs more CPU than PostgreSQL spends running it.
A turn makes some thirty such queries, so the code on a turn's path uses these. All other code
uses the ORM. Conditions are spelled as in `filter()`: `field`, or `field__gt|gte|lt|ne|in`, and
`field=None` for null. No signals are sent, and keys must be set before an insert.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field, Model

M = TypeVar("M", bound=Model)

_OPERATORS = {"": "=", "gt": ">", "gte": ">=", "lt": "<", "ne": "<>"}


@dataclass(frozen=True)
class _Table:
    name: str
    columns: str
    fields: dict[str, "Field[Any, Any]"]
    converters: list[tuple[int, Callable[..., Any], Any]]


def select(
    model: type[M],
    *,
    order_by: str = "",
    limit: int | None = None,
    lock: bool = False,
    **where: Any,
) -> list[M]:
    db, table = connections[DEFAULT_DB_ALIAS], _table(model)
    condition, params = _condition(db, table, where)
    sql = f"SELECT {table.columns} FROM {table.name} WHERE {condition}"
    if order_by:
        sql += f' ORDER BY "{table.fields[order_by].column}"'
    if limit is not None:
        sql += f" LIMIT {limit:d}"
    # SQLite has no row locks: its transactions begin IMMEDIATE and lock the whole file.
    if lock and db.features.has_select_for_no_key_update:
        sql += " FOR NO KEY UPDATE"
    return _fetch(db, model, sql, params)


def first(model: type[M], **where: Any) -> M | None:
    found = select(model, limit=1, **where)
    return found[0] if found else None


def insert(objects: Sequence[Model]) -> None:
    if not objects:
        return
    db, table = connections[DEFAULT_DB_ALIAS], _table(type(objects[0]))
    row = f"({', '.join(['%s'] * len(table.fields))})"
    params = [
        _prepare(db, field, getattr(instance, name))
        for instance in objects
        for name, field in table.fields.items()
    ]
    values = ", ".join([row] * len(objects))
    with db.cursor() as cursor:
        cursor.execute(f"INSERT INTO {table.name} ({table.columns}) VALUES {values}", params)


def update(model: type[M], where: Mapping[str, Any], **changes: Any) -> list[M]:
    """Change the rows that match, and return them as they now stand."""
    db, table = connections[DEFAULT_DB_ALIAS], _table(model)
    sql, params = _update(db, table, where, changes)
    return _fetch(db, model, f"{sql} RETURNING {table.columns}", params)


def change(instance: Model, where: Mapping[str, Any], **changes: Any) -> bool:
    """Compare and set one row. The instance takes the changes only if the row did."""
    db, table = connections[DEFAULT_DB_ALIAS], _table(type(instance))
    with db.cursor() as cursor:
        cursor.execute(*_update(db, table, {"id": instance.pk, **where}, changes))
        if not cursor.rowcount:
            return False
    for name, value in changes.items():
        setattr(instance, name, value)
    return True


@cache
def _table(model: type[Model]) -> _Table:
    db, meta = connections[DEFAULT_DB_ALIAS], model._meta
    fields = {field.attname: field for field in meta.concrete_fields}
    converters = []
    for index, field in enumerate(fields.values()):
        column: Any = field.get_col(meta.db_table)
        for convert in db.ops.get_db_converters(column) + column.get_db_converters(db):
            converters.append((index, convert, column))
    columns = ", ".join(f'"{field.column}"' for field in fields.values())
    return _Table(f'"{meta.db_table}"', columns, fields, converters)


def _prepare(db: BaseDatabaseWrapper, field: "Field[Any, Any]", value: Any) -> Any:
    return None if value is None else field.get_db_prep_value(value, db)


def _condition(
    db: BaseDatabaseWrapper, table: _Table, where: Mapping[str, Any]
) -> tuple[str, list[Any]]:
    terms, params = [], []
    for lookup, value in where.items():
        name, _, operator = lookup.partition("__")
        field = table.fields[name]
        if value is None:
            terms.append(f'"{field.column}" IS {"NOT " if operator == "ne" else ""}NULL')
        elif operator == "in":
            terms.append(f'"{field.column}" IN ({", ".join(["%s"] * len(value)) or "NULL"})')
            params += [_prepare(db, field, item) for item in value]
        else:
            terms.append(f'"{field.column}" {_OPERATORS[operator]} %s')
            params.append(_prepare(db, field, value))
    return " AND ".join(terms), params


def _update(
    db: BaseDatabaseWrapper, table: _Table, where: Mapping[str, Any], changes: Mapping[str, Any]
) -> tuple[str, list[Any]]:
    assignments = ", ".join(f'"{table.fields[name].column}" = %s' for name in changes)
    values = [_prepare(db, table.fields[name], value) for name, value in changes.items()]
    condition, params = _condition(db, table, where)
    return f"UPDATE {table.name} SET {assignments} WHERE {condition}", values + params


def _fetch(db: BaseDatabaseWrapper, model: type[M], sql: str, params: list[Any]) -> list[M]:
    table = _table(model)
    with db.cursor() as cursor:
        cursor.execute(sql, params)
        rows = [list(row) for row in cursor.fetchall()]
    for row in rows:
        for index, convert, column in table.converters:
            row[index] = convert(row[index], column, db)
    names = list(table.fields)
    return [model.from_db(DEFAULT_DB_ALIAS, names, row) for row in rows]
