"""Form fields for values that come in a URL, as often typed by hand as sent by a form."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

_BARE_DATE = re.compile(r"\d{4}-\d\d?-\d\d?")
# A "+" that was not escaped arrives as a space.
_LOST_PLUS = re.compile(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$")
_SPELLINGS = {"1": "true", "yes": "true", "0": "false", "no": "false"}


def text(label: Any) -> forms.Field:
    return forms.CharField(label=label, required=False, max_length=200)


def whole(label: Any) -> forms.Field:
    return forms.IntegerField(label=label, required=False, min_value=0, max_value=2**31 - 2)


def number(label: Any) -> forms.Field:
    return forms.FloatField(label=label, required=False)


def one_of(label: Any, choices: dict[str, Any]) -> forms.Field:
    return forms.ChoiceField(label=label, required=False, choices={"": _("Any"), **choices})


class YesOrNo(forms.TypedChoiceField):
    def __init__(self, label: Any) -> None:
        super().__init__(
            label=label,
            required=False,
            choices={"": _("Any"), "true": _("Yes"), "false": _("No")},
            coerce=lambda value: value == "true",
            empty_value=None,
            error_messages={"invalid_choice": _("Give true or false.")},
        )

    def to_python(self, value: Any) -> str:
        word = str(value or "").strip().lower()
        return _SPELLINGS.get(word, word)

    def prepare_value(self, value: Any) -> str:
        return self.to_python(value)


class Words(forms.Field):
    """Any of several values, given by repeating the name or with commas between them."""

    widget = forms.MultipleHiddenInput

    def __init__(self, label: Any, choices: dict[str, Any] | None = None) -> None:
        super().__init__(label=label, required=False)
        self.choices = choices

    def to_python(self, value: Any) -> list[str]:
        words = (word.strip() for item in value or () for word in item.split(","))
        return list(dict.fromkeys(filter(None, words)))

    def validate(self, value: list[str]) -> None:
        if len(value) > 30:
            raise forms.ValidationError(_("Give at most 30 values."))
        for word in value:
            text(self.label).clean(word)
            if self.choices and word not in self.choices:
                message = _("“%(word)s” is not one of: %(choices)s.")
                names = ", ".join(self.choices)
                raise forms.ValidationError(message, params={"word": word, "choices": names})


class Moment(forms.DateTimeField):
    """ISO 8601, in the site's time zone unless it says otherwise."""

    def __init__(self, label: Any, *, ends_a_period: bool = False) -> None:
        super().__init__(
            label=label,
            required=False,
            widget=forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S"),
            error_messages={"invalid": _("Give a time such as 2026-03-01T09:30.")},
        )
        self._ends_a_period = ends_a_period

    def to_python(self, value: Any) -> datetime | None:
        value = _LOST_PLUS.sub(r"\1+\2", str(value or "").strip())
        try:
            moment: datetime | None = super().to_python(value)
            if moment and self._ends_a_period and _BARE_DATE.fullmatch(value):
                moment += timedelta(days=1)
            return moment and timezone.localtime(moment.astimezone(UTC))
        except OverflowError:
            raise forms.ValidationError(self.error_messages["invalid"]) from None

    def prepare_value(self, value: Any) -> Any:
        try:
            return super().prepare_value(self.to_python(value))
        except forms.ValidationError:
            return value
