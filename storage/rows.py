"""Simple queries without the ORM's compiler.

The ORM compiles a query anew each time, which costs more CPU than PostgreSQL spends running it.
So the code on a turn's path uses these, and all other code uses the ORM. No signals are sent.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Generic, TypeVar

from django.db.models import Model

from storage.statements import execute, execute_all, execute_unflushed, on_postgresql
from storage.tables import M, Table, table_of

T = TypeVar("T")
U = TypeVar("U")


class Query(Generic[T]):
    """A read that runs when its result is wanted, unless `together` has run it by then."""

    def __init__(
        self,
        sql: str,
        parameters: list[Any],
        read: Callable[[list[Any]], T],
        rows: list[Any] | None = None,
    ) -> None:
        self.statement, self._read, self.rows = (sql, parameters), read, rows

    def result(self) -> T:
        return self._read(execute(*self.statement) if self.rows is None else self.rows)

    def then(self, convert: Callable[[T], U]) -> "Query[U]":
        return Query(*self.statement, lambda rows: convert(self._read(rows)), self.rows)


def known(result: T) -> Query[T]:
    """In place of a query that need not run."""
    return Query("", [], lambda rows: result, [])


def together(*queries: Query[Any]) -> None:
    """Run these in one round trip."""
    wanted = [each for each in queries if each.rows is None]
    for each, rows in zip(wanted, execute_all([each.statement for each in wanted]), strict=True):
        each.rows = rows


def query(
    model: type[M],
    *,
    related: tuple[str, ...] = (),
    only: tuple[str, ...] = (),
    order_by: str = "",
    limit: int | None = None,
    lock: bool = False,
    **where: Any,
) -> Query[list[M]]:
    """`related` is a chain of foreign keys to load too, each starting from the one before."""
    source, table, build = _source(model, related, only)
    condition, parameters = table.condition(where)
    sql = f"{source} WHERE {condition}"
    if order_by:
        sql += f' ORDER BY {table.name}."{order_by}"'
    if limit is not None:
        sql += f" LIMIT {limit:d}"
    # SQLite has no row locks: its transactions begin IMMEDIATE and lock the whole file.
    if lock and on_postgresql():
        sql += " FOR NO KEY UPDATE"
    return Query(sql, parameters, lambda rows: [*map(build, rows)])


def select(model: type[M], **asked: Any) -> list[M]:
    return query(model, **asked).result()


def first(model: type[M], **asked: Any) -> M | None:
    found = query(model, limit=1, **asked).result()
    return found[0] if found else None


def exists(model: type[Model], **where: Any) -> Query[bool]:
    table = table_of(model)
    condition, parameters = table.condition(where)
    return Query(f"SELECT 1 FROM {table.name} WHERE {condition} LIMIT 1", parameters, bool)


def insert(*instances: Model) -> None:
    """Each must have its key."""
    execute_all([(_insert(table := table_of(type(new))), table.row(new)) for new in instances])


def delete(model: type[Model], **where: Any) -> None:
    """Nothing cascades."""
    table = table_of(model)
    condition, parameters = table.condition(where)
    execute(f"DELETE FROM {table.name} WHERE {condition}", parameters)


def update(
    model: type[M],
    where: Mapping[str, Any],
    *,
    flushed: bool = True,
    only: tuple[str, ...] = (),
    **changes: Any,
) -> list[M]:
    """Change the rows that match, and return them as they now stand."""
    table = table_of(model, only)
    assignments, values = table.assignments(changes)
    condition, parameters = table.condition(where)
    sql = f"UPDATE {table.name} SET {assignments} WHERE {condition} RETURNING {table.columns}"
    run = execute if flushed else execute_unflushed
    return [table.instance(row) for row in run(sql, values + parameters)]


@cache
def _insert(table: Table[Any]) -> str:
    marks = ", ".join(["%s"] * len(table.names))
    return f"INSERT INTO {table.name} ({table.columns}) VALUES ({marks})"


@cache
def _source(
    model: Any, related: tuple[str, ...], only: tuple[str, ...]
) -> tuple[str, Table[Any], Callable[[Any], Any]]:
    """The statement's beginning, its first table, and what makes an instance of a row."""
    tables, joins = [table_of(model, only)], ""
    for name in related:
        key: Any = tables[-1].model._meta.get_field(name)
        target = table_of(key.related_model)
        joins += f' JOIN {target.name} ON {target.name}."id" = {tables[-1].name}."{key.column}"'
        tables.append(target)
    main, columns = tables[0], ", ".join(table.qualified for table in tables)

    def assemble(row: Any) -> Any:
        values = iter(row)
        instance = child = main.instance(values)
        for name, table in zip(related, tables[1:], strict=True):
            child._state.fields_cache = {name: (parent := table.instance(values))}
            child = parent
        return instance

    return f"SELECT {columns} FROM {main.name}{joins}", main, assemble if related else main.instance
