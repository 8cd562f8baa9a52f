"""Query parameters, read off whatever parses them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel

from insights.calls.fields import Moment, Words, YesOrNo
from insights.calls.filters import CallFilter

Schema = dict[str, Any]

# The first that fits: a FloatField is also an IntegerField.
_FORM_TYPES: list[tuple[type[forms.Field], Schema]] = [
    (YesOrNo, {"type": "boolean"}),
    (Moment, {"type": "string", "format": "date-time"}),
    (forms.FloatField, {"type": "number"}),
    (forms.IntegerField, {"type": "integer"}),
    (forms.UUIDField, {"type": "string", "format": "uuid"}),
    (forms.Field, {"type": "string"}),
]


@dataclass(frozen=True)
class Parameter:
    name: str
    schema: Schema
    description: Any = ""


AFTER = Parameter(
    "after", {"type": "integer", "minimum": 0, "default": 0}, _("The last `seq` that you have.")
)


def from_model(model: type[BaseModel], *only: str) -> tuple[Parameter, ...]:
    schema = model.model_json_schema()
    parameters = []
    for name, node in schema["properties"].items():
        named = schema.get("$defs", {}).get(node.pop("$ref", "").rpartition("/")[2], {})
        if name in only or not only:
            parameters.append(Parameter(name, named | node))
    return tuple(parameters)


def from_call_filter() -> Iterator[Parameter]:
    for name, field in CallFilter(QueryDict()).fields.items():
        schema = next(schema for kind, schema in _FORM_TYPES if isinstance(field, kind))
        choices = dict(getattr(field, "choices", None) or ())
        if schema["type"] == "string" and (values := [str(key) for key in choices if key]):
            schema = schema | {"enum": values}
        if isinstance(field, Words):
            schema = {"type": "array", "items": schema}
        yield Parameter(name, schema, field.label)
