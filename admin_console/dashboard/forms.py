"""What the address of a dashboard page asks for."""

from datetime import date
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from insights.figures import FIGURES
from insights.periods import Period

PRESETS = {
    "24h": _("24 hours"),
    "7d": _("7 days"),
    "30d": _("30 days"),
    "90d": _("90 days"),
    "365d": _("A year"),
}
_DEFAULT = "7d"
_EARLIEST = date(2000, 1, 2)


def _day(label: Any) -> forms.Field:
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    errors = {"invalid": _("Give a date such as 2026-03-01.")}
    return forms.DateField(label=label, required=False, widget=widget, error_messages=errors)


class OverviewForm(forms.Form):
    period = forms.ChoiceField(label=_("Period"), required=False, choices=PRESETS)
    first = _day(_("From"))
    last = _day(_("To"))
    tool = forms.CharField(label=_("Tool"), required=False, max_length=200, strip=False)
    q = forms.CharField(label=_("Find a tool"), required=False, max_length=200)
    sort = forms.ChoiceField(
        label=pgettext_lazy("of a list", "Order"), required=False, choices={n: n for n in FIGURES}
    )
    page = forms.IntegerField(label=_("Page"), required=False, min_value=1, max_value=100_000)

    def clean(self) -> None:
        first, last, today = *map(self.cleaned_data.get, ("first", "last")), timezone.localdate()
        if last and not first and "first" not in self.errors:
            self.add_error("first", _("Give the first day as well."))
        elif first and not _EARLIEST <= first <= today:
            self.add_error("first", _("Give a day between the year 2000 and today."))
        elif first and last and last < first:
            self.add_error("last", _("The period ends before it begins."))

    @property
    def preset(self) -> str:
        """Empty if days were given. What cannot be used is reported, and left out."""
        dated = self.cleaned_data.get("first") and "last" not in self.errors
        return "" if dated else self.cleaned_data.get("period") or _DEFAULT

    def chosen_period(self) -> Period:
        if preset := self.preset:
            return (Period.last_hours if preset[-1] == "h" else Period.last_days)(int(preset[:-1]))
        today = timezone.localdate()
        last = min(self.cleaned_data["last"] or today, today)
        return Period.of_days(self.cleaned_data["first"], last)
