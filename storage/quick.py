from collections.abc import Callable
from functools import cache
from typing import Any, Self

from django.db import models
from django.db.models.base import ModelState


class QuickModel(models.Model):
    """For rows that every turn makes and copies: the same instances, in a fifth of the time.

    One that is made from columns by name sends no signals.
    """

    class Meta:
        abstract = True

    def __init__(self, *args: Any, **given: Any) -> None:
        fixed, made = _defaults(type(self))
        if args or not given.keys() <= fixed.keys():
            super().__init__(*args, **given)
            return
        self.__dict__ = values = {**fixed, **given, "_state": ModelState()}
        for name, make in made:
            if name not in given:
                values[name] = make()

    def __copy__(self) -> Self:
        twin, state = object.__new__(type(self)), ModelState()
        state.__dict__ = {**vars(self._state), "fields_cache": self._state.fields_cache.copy()}
        twin.__dict__ = {**self.__dict__, "_state": state}
        return twin


@cache
def _defaults(model: Any) -> tuple[dict[str, Any], list[tuple[str, Callable[[], Any]]]]:
    fields = model._meta.concrete_fields
    made = [(field.attname, field.default) for field in fields if field.has_default()]
    fixed = {field.attname: field.get_default() for field in fields}
    return fixed, [(name, default) for name, default in made if callable(default)]
