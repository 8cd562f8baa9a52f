import re
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from typing import Any

from django.conf import settings
from django.urls import URLResolver, get_resolver
from django.utils.translation import gettext as _
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from admin_console.integrations.openapi.customer_shapes import Error
from admin_console.integrations.openapi.operations import OPERATIONS, Operation
from admin_console.integrations.openapi.parameters import Schema

BASE = "/api/v1"
_PLACEHOLDER = re.compile(r"<(\w+):(\w+)>")


def openapi_document(origin: str) -> dict[str, Any]:
    routes, (_references, schemas) = dict(api_routes()), _schemas()
    paths: dict[str, dict[str, Any]] = {}
    for tag, operations in OPERATIONS.items():
        for operation in operations:
            route = routes[operation.url_name]
            described = {"tags": [str(tag)], **_operation(operation, route)}
            path = _PLACEHOLDER.sub(r"{\2}", route).removeprefix(BASE)
            paths.setdefault(path, {})[operation.method.lower()] = described
    about = _(
        "The chat's own pages use this API. Another customer's conversation or card is a 404. "
        "To follow a conversation live, open the WebSocket `/ws/conversations/ID/?after=N`."
    )
    cookie = {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Handrail", "version": version("handrail"), "description": about},
        "servers": [{"url": origin + BASE}],
        "tags": [{"name": str(tag)} for tag in OPERATIONS],
        "security": [{"token": []}, {"session": []}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer"},
                "session": cookie | {"description": _("A POST also needs `X-CSRFToken`.")},
            },
        },
    }


def api_routes(
    resolver: URLResolver | None = None, path: str = "/", namespace: str = ""
) -> Iterator[tuple[str, str]]:
    """The name and the route of each URL of the API."""
    for entry in (resolver or get_resolver()).url_patterns:
        route = path + str(entry.pattern)
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from api_routes(entry, route, inner)
        elif route.startswith(BASE):
            yield f"{namespace}{entry.name}", route


def _operation(operation: Operation, route: str) -> dict[str, Any]:
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": _placeholder(kind)}
        for kind, name in _PLACEHOLDER.findall(route)
    ]
    in_query = [
        {"name": p.name, "in": "query", "description": str(p.description), "schema": p.schema}
        for p in operation.query
    ]
    described: dict[str, Any] = {
        "operationId": operation.id,
        "summary": str(operation.summary),
        "description": str(operation.description),
        "parameters": in_path + in_query,
        "responses": _responses(operation, names_something=bool(in_path)),
    }
    if operation.body:
        required = any(field.is_required() for field in operation.body.model_fields.values())
        described["requestBody"] = {"required": required, "content": _content(operation.body)}
    if not operation.needs_user:
        described["security"] = [{}, {"token": []}]
    return described


def _responses(operation: Operation, *, names_something: bool) -> dict[str, Any]:
    refusals = {
        "400": (operation.body or operation.query) and _("The input was refused."),
        "401": operation.needs_user and _("The token or session is missing, or has ended."),
        "403": operation.needs_user and _("This user may not do this."),
        "404": names_something and _("There is no such thing, or it is somebody else's."),
        "409": operation.may_conflict and _("It is too late, or somebody else came first."),
        "default": _("Any other refusal. A 429 has a `Retry-After` header."),
    }
    return {
        str(operation.status): {"description": _("Done."), "content": _content(operation.answer)},
        **{
            status: {"description": meaning, "content": _content(Error)}
            for status, meaning in refusals.items()
            if meaning
        },
    }


def _placeholder(kind: str) -> Schema:
    return {"type": "string", "format": "uuid"} if kind == "uuid" else {"type": "string"}


def _content(shape: Any) -> dict[str, Any]:
    return {"application/json": {"schema": _schemas()[0][shape, "validation"]}}


class _WithoutFieldTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@cache
def _schemas() -> tuple[dict[Any, Schema], dict[str, Schema]]:
    """A reference for each shape, and all that they refer to."""
    used = (s for group in OPERATIONS.values() for o in group for s in (o.body, o.answer) if s)
    references, definitions = TypeAdapter.json_schemas(
        [(shape, "validation", TypeAdapter(shape)) for shape in dict.fromkeys([Error, *used])],
        ref_template="#/components/schemas/{model}",
        schema_generator=_WithoutFieldTitles,
    )
    return references, definitions["$defs"]
