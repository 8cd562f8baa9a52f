"""Simple queries without the ORM's compiler.

The ORM compiles a query anew each time, which costs more CPU than PostgreSQL spends running it.
So the code on a turn's path uses these, and all other code uses the ORM. No signals are sent.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

from django.db.models import Model

from storage.tables import M, Table, execute, execute_unflushed, on_postgresql, table_of


def select(
    model: type[M],
    *,
    related: tuple[str, ...] = (),
    order_by: str = "",
    limit: int | None = None,
    lock: bool = False,
    **where: Any,
) -> list[M]:
    """`related` is a chain of foreign keys to load too, each starting from the one before."""
    source, tables = _source(model, related)
    condition, parameters = tables[0].condition(where)
    sql = f"{source} WHERE {condition}"
    if order_by:
        sql += f' ORDER BY {tables[0].name}."{order_by}"'
    if limit is not None:
        sql += f" LIMIT {limit:d}"
    # SQLite has no row locks: its transactions begin IMMEDIATE and lock the whole file.
    if lock and on_postgresql():
        sql += " FOR NO KEY UPDATE"
    return [_assemble(row, tables, related) for row in execute(sql, parameters)]


def first(model: type[M], **where: Any) -> M | None:
    found = select(model, limit=1, **where)
    return found[0] if found else None


def insert(instance: Model) -> None:
    """The instance must have its key."""
    table = table_of(type(instance))
    marks = ", ".join(["%s"] * len(table.names))
    execute(f"INSERT INTO {table.name} ({table.columns}) VALUES ({marks})", table.row(instance))


def update(
    model: type[M], where: Mapping[str, Any], *, flushed: bool = True, **changes: Any
) -> list[M]:
    """Change the rows that match, and return them as they now stand."""
    table = table_of(model)
    assignments, values = table.assignments(changes)
    condition, parameters = table.condition(where)
    sql = f"UPDATE {table.name} SET {assignments} WHERE {condition} RETURNING {table.columns}"
    run = execute if flushed else execute_unflushed
    return [table.instance(row) for row in run(sql, values + parameters)]


@cache
def _source(model: type[Model], related: tuple[str, ...]) -> tuple[str, list[Table[Any]]]:
    tables, joins = [table_of(model)], ""
    for name in related:
        key: Any = tables[-1].model._meta.get_field(name)
        target = table_of(key.related_model)
        joins += f' JOIN {target.name} ON {target.name}."id" = {tables[-1].name}."{key.column}"'
        tables.append(target)
    columns = ", ".join(table.qualified for table in tables)
    return f"SELECT {columns} FROM {tables[0].name}{joins}", tables


def _assemble(row: Any, tables: list[Table[Any]], related: tuple[str, ...]) -> Any:
    instances, start = [], 0
    for table in tables:
        instances.append(table.instance(row[start : (start := start + len(table.names))]))
    for name, child, parent in zip(related, instances, instances[1:], strict=False):
        child._state.fields_cache[name] = parent
    return instances[0]
