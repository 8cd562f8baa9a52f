from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from accounts.errors import Refusal
from chat.widget.models import Position, Scheme, Site
from chat.widget.origins import parse_origins
from chat.widget.sites import Choices


class OriginsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        try:
            return parse_origins(super().clean(value))
        except Refusal as refusal:
            raise forms.ValidationError(refusal.message) from None


class SiteForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=60, help_text=_("Customers see it: “Chat with …”.")
    )
    origins = OriginsField(
        label=_("Origins"),
        max_length=5000,
        widget=forms.Textarea(
            {"rows": 3, "class": "mono", "placeholder": "https://shop.example.com"}
        ),
        help_text=_("One a line. Only pages at these addresses may show the chat."),
    )
    accent = forms.RegexField(
        r"^#[0-9a-fA-F]{6}\Z",
        label=_("Accent colour"),
        widget=forms.ColorInput,
        error_messages={"invalid": _("Write the colour like #4f52d9.")},
        help_text=_("Text and links are adjusted to stay readable."),
    )
    scheme = forms.ChoiceField(label=_("Light or dark"), choices=Scheme.choices)
    position = forms.ChoiceField(label=_("Position"), choices=Position.choices)
    language = forms.ChoiceField(
        label=_("Language"),
        required=False,
        choices=lambda: [("", _("Follow the browser")), *settings.LANGUAGES],
    )
    allows_visitors = forms.BooleanField(
        label=_("Let visitors chat without signing in"),
        required=False,
        help_text=_("They can use only scenes whose audience is “anyone”, and they spend tokens."),
    )
    enabled = forms.BooleanField(
        label=_("Show the widget on this site"),
        required=False,
        help_text=_("Switching it off also closes the chats that are open there."),
    )

    def __init__(self, data: Any, site: Site) -> None:
        super().__init__(data, initial={name: getattr(site, name) for name in self.base_fields})
        if site.pk is None:
            del self.fields["enabled"]

    def choices(self) -> Choices:
        return Choices(**self.cleaned_data)
