"""A connector in the shape of a tool's code, so that the executor knows no difference."""

import asyncio
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from django.db import Error as DatabaseError

from tools import running
from tools.connectors.credentials import connection_of
from tools.connectors.http.calls import HttpCall
from tools.connectors.http.requests import build_request
from tools.connectors.http.statuses import never_sent
from tools.connectors.mcp.calls import McpCall
from tools.connectors.specs import HttpConnector
from tools.errors import Code, ToolError
from tools.registry import Function, Implementation
from tools.signature import ToolContext
from tools.specs import ToolSpec


class _Ready(Protocol):
    async def send(self) -> Any: ...


@dataclass(frozen=True)
class _Arguments:
    spec: ToolSpec

    def bind(self, arguments: dict[str, Any], ctx: ToolContext) -> dict[str, Any]:
        return self.spell_out(arguments)[0]

    def spell_out(self, arguments: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Defaults are stored with the call, so that editing one changes no card that is open."""
        schema = self.spec.parameters
        properties = schema.get("properties", {})
        is_http = isinstance(self.spec.connector, HttpConnector)
        # A name that nobody listed could be one that the service takes for the customer's.
        closed = is_http or not schema.get("additionalProperties")
        if closed and (unknown := arguments.keys() - properties.keys()):
            message = f"There is no parameter called {min(unknown)[:80]!r}."
            raise ToolError(Code.INVALID_ARGUMENTS, message)
        defaults = {
            name: node["default"]
            for name, node in properties.items()
            if name not in arguments and isinstance(node, dict) and node.get("default") is not None
        }
        whole = arguments | defaults
        if isinstance(self.spec.connector, HttpConnector):
            build_request(self.spec.connector, whole)  # What cannot be sent gets no card.
        return whole, whole


def connector_code(spec: ToolSpec, details: Function) -> Implementation:
    return Implementation(spec, (), partial(_call, spec), _Arguments(spec), details)


async def _call(spec: ToolSpec, ctx: ToolContext, /, **arguments: Any) -> Any:
    try:
        ready = await asyncio.wrap_future(running.start(partial(_prepare, spec, ctx, arguments)))
    except DatabaseError:
        raise never_sent("its connection could not be read") from None
    return await ready.send()


def _prepare(spec: ToolSpec, ctx: ToolContext, arguments: dict[str, Any]) -> _Ready:
    connection = connection_of(spec)
    return (McpCall if connection.is_mcp else HttpCall).prepare(spec, connection, ctx, arguments)
