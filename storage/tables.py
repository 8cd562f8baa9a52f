"""A model's table as hand-built SQL needs it: names, and conversions to and from the driver."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache, partial
from operator import itemgetter
from typing import Any, Generic, TypeVar

import orjson
from django.db import DEFAULT_DB_ALIAS, connection, models
from django.db.models import Model, TextChoices
from django.db.models.base import ModelState

from storage.fields import JSONText
from storage.statements import on_postgresql

M = TypeVar("M", bound=Model)
_Convert = Callable[[Any], Any]

_OPERATORS = {"": "=", "gt": ">", "gte": ">=", "lt": "<", "lte": "<=", "ne": "<>"}
_PLAIN = (models.CharField, models.TextField, models.BooleanField, models.IntegerField)


class Table(Generic[M]):
    def __init__(self, model: type[M], only: tuple[str, ...] = ()) -> None:
        """With `only`, its instances have those columns, and the ORM loads any other on demand."""
        self.model, self.name = model, f'"{model._meta.db_table}"'
        self.fields = {field.attname: field for field in model._meta.concrete_fields}
        self.names = list(only or self.fields)
        columns = [f'"{self.fields[name].column}"' for name in self.names]
        self.columns = ", ".join(columns)
        self.qualified = ", ".join(f"{self.name}.{column}" for column in columns)
        self._values = itemgetter(*self.names)
        self._readers = [(name, read) for name in self.names for read in self._readers_of(name)]
        self._writers = {name: write for name in self.fields if (write := self._writer_of(name))}
        writers = enumerate(map(self._writers.get, self.names))
        self._row_writers = [(index, write) for index, write in writers if write]
        if not on_postgresql():
            self._writers |= {f"{name}__in": partial(self._as_json, name) for name in self.fields}

    def _readers_of(self, name: str) -> list[_Convert]:
        if isinstance(field := self.fields[name], JSONText):
            return [orjson.loads]
        column: Any = field.get_col(self.model._meta.db_table)
        readers = connection.ops.get_db_converters(column) + column.get_db_converters(connection)
        return [_reader(read, column) for read in readers]

    def _writer_of(self, name: str) -> _Convert | None:
        if isinstance(field := self.fields[name], JSONText):
            return field.get_prep_value
        if on_postgresql() or type(field) in _PLAIN:  # The driver takes the value as it is.
            return None
        return partial(field.get_db_prep_value, connection=connection)

    def _as_json(self, name: str, values: list[Any]) -> str:
        return orjson.dumps(self.parameters((name, value) for value in values)).decode()

    def parameters(self, values: Iterable[tuple[str, Any]]) -> list[Any]:
        writers = self._writers
        return [
            writers[name](value) if name in writers and value is not None else value
            for name, value in values
        ]

    def row(self, instance: Model) -> list[Any]:
        values = list(self._values(instance.__dict__))
        for index, write in self._row_writers:
            if values[index] is not None:
                values[index] = write(values[index])
        return values

    def instance(self, row: Iterable[Any]) -> M:
        """From as much of the row as is this table's. An iterator is left at the next table's."""
        values = dict(zip(self.names, row, strict=False))
        for name, read in self._readers:
            if values[name] is not None:
                values[name] = read(values[name])
        state = values["_state"] = ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        instance = object.__new__(self.model)
        instance.__dict__ = values
        return instance

    def assignments(self, changes: Mapping[str, Any]) -> tuple[str, list[Any]]:
        return _assignments(self, tuple(changes)), self.parameters(changes.items())

    def condition(self, where: Mapping[str, Any]) -> tuple[str, list[Any]]:
        """Spelled as in `filter()`: `field`, or `field__gt|gte|lt|lte|ne|in`. None is null."""
        shape = tuple(zip(where, map(_constant, where.values()), strict=True))
        sql, lookups, names = _condition(self, shape)
        return sql, self.parameters(zip(names, map(where.__getitem__, lookups), strict=True))


table_of: Callable[..., Table[Any]] = cache(Table)


def _reader(read: Callable[..., Any], column: Any) -> _Convert:
    return lambda value: read(value, column, connection)


@lru_cache(maxsize=1024)
def _assignments(table: Table[Any], names: tuple[str, ...]) -> str:
    return ", ".join(f'"{table.fields[name].column}" = %s' for name in names)


def _constant(value: Any) -> Any:
    """The code's own go into the statement, so that its plan can use a partial index."""
    return value if value is None or value == "" or isinstance(value, TextChoices) else ...


@cache
def _condition(
    table: Table[Any], shape: tuple[tuple[str, Any], ...]
) -> tuple[str, list[str], list[str]]:
    """The SQL, the lookups that are its parameters, and the writer of each."""
    terms, lookups, writers = [], [], []
    for lookup, fixed in shape:
        name, _, operator = lookup.partition("__")
        if fixed is None:
            test = "IS NOT NULL" if operator == "ne" else "IS NULL"
        elif operator == "in":  # One parameter, so that one statement serves a list of any length.
            test = "= ANY(%s)" if on_postgresql() else "IN (SELECT value FROM json_each(%s))"
        else:
            test = f"{_OPERATORS[operator]} " + ("%s" if fixed is ... else f"'{fixed}'")
        terms.append(f'{table.name}."{table.fields[name].column}" {test}')
        if fixed is ...:
            lookups.append(lookup)
            writers.append(lookup if operator == "in" else name)
    return " AND ".join(terms), lookups, writers
