"""Connections to a company's own services."""

import re
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from config import environment as _env


def _stdio_servers(name: str) -> dict[str, dict[str, Any]]:
    """In the shape that MCP's desktop clients use, with or without their outer key."""
    given = _env.json_object(name)
    servers = given.get("mcpServers", given)
    expected = '{"NAME": {"command": "PROGRAM", "args": [], "env": {}, "cwd": "FOLDER"}}'
    if not isinstance(servers, dict) or not all(map(_is_server, servers.items())):
        # The value is left out: it may hold a password.
        raise ImproperlyConfigured(
            f"{name} must be like {expected}, with names of up to 40 letters, digits, '_' or '-'."
        )
    return servers


def _is_server(entry: tuple[str, Any]) -> bool:
    name, server = entry
    if not isinstance(server, dict) or not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", name):
        return False
    args, variables = server.get("args", []), server.get("env", {})
    if not isinstance(args, list) or not isinstance(variables, dict):
        return False
    words = [server.get("command") or None, server.get("cwd", ""), *args, *variables.values()]
    return all(isinstance(word, str) for word in words)


CONNECTOR_REPLY_BYTES = _env.count("HANDRAIL_CONNECTOR_REPLY_BYTES", 2_000_000, least=1000)
MCP_SERVERS = _stdio_servers("HANDRAIL_MCP_SERVERS")
MCP_CHECK_SECONDS = _env.seconds("HANDRAIL_MCP_CHECK_INTERVAL", 900)
# An import's form has a box for each operation, and a tool's has a row for each parameter.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
