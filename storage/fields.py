from typing import Any

import orjson
from django.db import models


class JSONText(models.Field):
    """JSON kept as text.

    PostgreSQL's jsonb would sort an object's keys, and their order is that of a card's fields
    and of a cached prompt. It also refuses the NUL escape, which a model or a tool may produce.
    """

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else orjson.dumps(value).decode()

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else orjson.loads(value)

    def value_to_string(self, obj: models.Model) -> Any:
        return self.value_from_object(obj)
