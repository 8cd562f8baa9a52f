"""Prepared statements on a psycopg connection, through its libpq layer.

A cursor costs more CPU than PostgreSQL spends on statements as small as a turn's.
"""

import itertools
import re
import selectors
from collections.abc import Sequence
from typing import Any

import psycopg
from psycopg.adapt import PyFormat, Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus, Format, TransactionStatus
from psycopg.pq.abc import PGresult

Statement = tuple[str, Sequence[Any]]

_MOST_PREPARED = 200
_SUCCESS = (ExecStatus.TUPLES_OK, ExecStatus.COMMAND_OK)
# The server has lost a statement, or a migration has changed the type of one of its columns.
_OUTDATED = ("26000", "0A000")
_TLS_MAY_HOLD_INPUT_SECONDS = 0.02
_IDLE, _SYNC = TransactionStatus.IDLE, ExecStatus.PIPELINE_SYNC
_BINARY, _AS_TEXT = Format.BINARY, [PyFormat.TEXT]
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Session:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self.connection, self._link = connection, connection.pgconn
        self._adapter = Transformer(connection)
        self._names: dict[str, bytes] = {}
        self._numbers = itertools.count()
        self._socket = _Selector()
        self._socket.register(self._link.socket, selectors.EVENT_READ)

    def run(self, statements: Sequence[Statement]) -> list[list[Any]]:
        """The rows of each. Several take one round trip, and stand or fall together."""
        link, dump = self._link, self._adapter.dump_sequence
        if not self.connection.autocommit and link.transaction_status == _IDLE:
            self._rows(link.exec_(b"BEGIN"))
        if len(self._names) > _MOST_PREPARED:
            self._rows(link.exec_(b"DEALLOCATE ALL"))
            self._names.clear()
        # As text, so that the server infers the types and one statement serves all values.
        calls: list[tuple[bytes, Any]] = [
            (self._names.get(sql) or self._prepare(sql), dump(values, _AS_TEXT * len(values)))
            for sql, values in statements
        ]
        if len(calls) <= 1:
            return [self._rows(link.exec_prepared(name, v, None, _BINARY)) for name, v in calls]
        return [self._rows(result) for result in self._pipeline(calls)]

    def _prepare(self, sql: str) -> bytes:
        name, places = b"handrail%d" % next(self._numbers), itertools.count(1)
        self._rows(
            self._link.prepare(name, re.sub("%s", lambda _: f"${next(places)}", sql).encode())
        )
        self._names[sql] = name
        return name

    def _pipeline(self, calls: list[tuple[bytes, Any]]) -> list[PGresult]:
        link, results = self._link, []
        try:
            link.enter_pipeline_mode()
            for name, values in calls:
                link.send_query_prepared(name, values, None, _BINARY)
            link.pipeline_sync()
            while link.flush():
                self._take_input(0.001)
            while (result := self._next_result()).status != _SYNC:
                results.append(result)
            link.exit_pipeline_mode()
        except BaseException:
            self.connection.close()  # Halfway through, it is of no use to anyone.
            raise
        return results

    def _next_result(self) -> PGresult:
        link = self._link
        for _ in range(2):  # One statement's result is parted from the next by a None.
            while link.is_busy():  # `get_result` would wait with the interpreter's lock held.
                self._take_input(_TLS_MAY_HOLD_INPUT_SECONDS)
            if (result := link.get_result()) is not None:
                return result
        raise psycopg.OperationalError(link.get_error_message())

    def _take_input(self, timeout: float) -> None:
        self._socket.select(timeout)
        self._link.consume_input()

    def _rows(self, result: PGresult) -> list[Any]:
        if result.status not in _SUCCESS:
            error = error_from_result(result)
            if error.sqlstate in _OUTDATED:
                self._names.clear()
            # With no state, it is libpq's own report of a lost connection.
            if error.sqlstate in (None, *_OUTDATED):
                raise psycopg.OperationalError(str(error))
            raise error
        self._adapter.set_pgresult(result)
        return self._adapter.load_rows(0, result.ntuples, list)
