"""The rows in which an admin sets injected arguments and rules that raise the level."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from admin_console.catalog.fields import Line
from admin_console.catalog.labels import COMPARISONS, IDENTITIES, LEVELS
from tools.specs import Permission

# A blank row shows once the one above it is filled in.
SPARE_ROWS = 3


class GuardRow(forms.Form):
    """A row with no parameter chosen is no rule."""

    argument = forms.ChoiceField(label=_("Parameter"), required=False)

    def __init__(self, *args: Any, arguments: list[str], **options: Any) -> None:
        super().__init__(*args, **options)
        names = filter(None, dict.fromkeys([*arguments, self.initial.get("argument")]))
        choices = [("", _("No rule")), *((name, name) for name in names)]
        self.fields["argument"].choices = choices  # type: ignore[attr-defined]


class InjectRow(GuardRow):
    identity = forms.ChoiceField(label=_("Is always"), choices=IDENTITIES, required=False)


class RaiseRow(GuardRow):
    when = forms.ChoiceField(label=_("Condition"), choices=COMPARISONS, required=False)
    value = Line(_("Value"), max_length=200)
    level = forms.ChoiceField(
        label=_("Then"),
        choices=[
            (level.value, LEVELS[level]) for level in (Permission.ADMIN, Permission.USER_CONFIRM)
        ],
        required=False,
    )
    reason = Line(_("Reason shown to the customer"), max_length=500)

    def clean(self) -> None:
        rule = self.cleaned_data
        orders = rule.get("argument") and rule.get("when", "").startswith(("<", ">"))
        try:
            if orders:
                forms.DecimalField().clean(rule.get("value"))
        except forms.ValidationError:
            self.add_error("value", _("This condition needs a number, such as 100 or 99.50."))
