"""Form fields for the catalog's values."""

import json
import re
from typing import Any

import orjson
from django import forms
from django.utils.translation import gettext as _

LONGEST_TEXT = 20_000
_LONGEST_JSON = 200_000
_DEEPEST_JSON = 40


class Line(forms.CharField):
    def __init__(self, label: Any, hint: Any = "", **options: Any) -> None:
        options = {"required": False, "max_length": LONGEST_TEXT, **options}
        super().__init__(label=label, help_text=hint, **options)
        self.widget.attrs |= {"dir": "auto", "autocomplete": "off"}
        # The browser would cut a pasted text short without a word.
        self.widget.attrs.pop("maxlength", None)

    def to_python(self, value: Any) -> Any:
        return re.sub("[\r\n]", "", super().to_python(value) or "")


class Text(Line):
    def __init__(self, label: Any, hint: Any = "", rows: int = 3, **options: Any) -> None:
        options.setdefault("widget", forms.Textarea({"rows": rows}))
        super().__init__(label, hint, **options)

    def to_python(self, value: Any) -> Any:
        return re.sub("\r\n?", "\n", forms.CharField.to_python(self, value) or "")


class Lines(Text):
    """A list, with an item on each line."""

    separators, joiner = "\n", "\n"

    def __init__(self, *args: Any, **options: Any) -> None:
        # A list can grow by import or by a click elsewhere, and must still let its form be saved.
        super().__init__(*args, max_length=_LONGEST_JSON, **options)

    def prepare_value(self, value: Any) -> Any:
        return self.joiner.join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        super().clean(value)
        return self.items(value)

    def items(self, value: Any) -> list[str]:
        parts = re.split(f"[{self.separators}]", self.to_python(self.prepare_value(value)))
        return list(dict.fromkeys(filter(None, map(str.strip, parts))))


class Names(Lines):
    separators, joiner = "\n,，", ", "

    def __init__(self, label: Any, hint: Any = "", *, of_tools: bool = False) -> None:
        attributes = {"class": "mono", "spellcheck": "false"}
        attributes |= {"list": "tool-suggestions"} if of_tools else {}
        super().__init__(label, hint, widget=forms.TextInput(attributes))


class JSONObject(Text):
    def __init__(self, label: Any, hint: Any = "", rows: int = 18) -> None:
        widget = forms.Textarea({"rows": rows, "class": "mono", "spellcheck": "false"})
        super().__init__(label, hint, widget=widget, max_length=_LONGEST_JSON)

    def prepare_value(self, value: Any) -> Any:
        return indented(value) if isinstance(value, dict) else value

    def clean(self, value: Any) -> Any:
        try:
            parsed = orjson.loads(super().clean(value) or "{}")
        except orjson.JSONDecodeError as error:
            message = _("This is not valid JSON at line %(line)d, column %(column)d: %(reason)s.")
            place = {"line": error.lineno, "column": error.colno, "reason": error.msg}
            raise forms.ValidationError(message % place) from None
        if not isinstance(parsed, dict):
            raise forms.ValidationError(_("This must be a JSON object, in { and }."))
        if _is_deeper(parsed, _DEEPEST_JSON):
            raise forms.ValidationError(
                _("This is nested more than %d levels deep.") % _DEEPEST_JSON
            )
        return parsed


class Flag(forms.BooleanField):
    def __init__(self, label: Any, hint: Any = "") -> None:
        super().__init__(label=label, help_text=hint, required=False)


def is_untouched(field: forms.Field, was: Any, now: Any) -> bool:
    """A browser tidies line ends and a form trims spaces, and neither is an edit."""
    if isinstance(field, Lines):
        return bool(field.items(was) == now)
    if isinstance(field, forms.MultipleChoiceField):
        return set(was or ()) == set(now)
    return bool((was if isinstance(field, JSONObject) else field.to_python(was)) == now)


def indented(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inside = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(item, levels - 1) for item in inside)
