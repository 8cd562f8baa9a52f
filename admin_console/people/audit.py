"""The audit log, with its filters."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.urls import NoReverseMatch, reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from accounts.audit_search import AuditFilter, find_entries, recorded_actions
from accounts.audit_upkeep import is_about_a_person
from accounts.models import AuditEntry, User
from admin_console.pages.frame import admin_member, console_page
from admin_console.people.paging import page_of
from chat.pages.refusals import status_of
from conversations.models import Conversation

# Where the subject of an action that starts with this noun can be seen.
_PAGES = {
    "case": "evals:cases",
    "cases": "evals:cases",
    "catalog": "catalog:versions",
    "connector": "connectors:list",
    "model": "people:model",
    "retention": "people:privacy",
    "site": "integrations:widget",
    "tool": "catalog:tools",
}


class Filters(forms.Form):
    actor = forms.CharField(label=_("Who"), required=False, max_length=150)
    action = forms.CharField(label=_("Action"), required=False, max_length=64, widget=forms.Select)
    subject = forms.CharField(label=_("Subject"), required=False, max_length=200)
    since = forms.DateField(
        label=_("From"), required=False, widget=forms.DateInput({"type": "date"})
    )
    until = forms.DateField(label=_("To"), required=False, widget=forms.DateInput({"type": "date"}))
    after = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        for name in ("since", "until"):  # At the calendar's ends, a time zone would overflow it.
            if (day := self.cleaned_data.get(name)) and not 1970 <= day.year <= 9000:
                self.add_error(name, _("Enter a valid date."))


@require_safe
@login_required
def page(request: HttpRequest) -> HttpResponse:
    actor, form = admin_member(request), Filters(request.GET)
    actions = [("", _("Any")), *((action, action) for action in recorded_actions())]
    form.fields["action"].widget.choices = actions
    context: dict[str, Any] = {"form": form, "filtered": form.has_changed()}
    if form.is_valid():
        context |= page_of(find_entries(actor=actor, asked=AuditFilter(**form.cleaned_data)), "pk")
        context["rows"] = _with_links(context["rows"])
    return console_page(request, "staff/audit.html", "staff:audit", context, status_of(form))


def _with_links(entries: list[AuditEntry]) -> list[dict[str, Any]]:
    """Links lead only to what still exists."""
    names = {name for entry in entries for name in (entry.actor, entry.subject)}
    people = dict(User.objects.filter(username__in=names).values_list("username", "pk"))
    ids = {entry.subject: _uuid(entry.subject) for entry in entries}
    conversations = Conversation.objects.filter(pk__in=[pk for pk in ids.values() if pk])
    kept = set(conversations.values_list("pk", flat=True))

    def person(name: str) -> str:
        return _address("people:user", people[name]) if name in people else ""

    def subject(entry: AuditEntry) -> str:
        if is_about_a_person(entry.action):
            return person(entry.subject)
        if ids[entry.subject] in kept:
            return _address("staff:conversation", entry.subject)
        return _address(_PAGES.get(entry.action.partition(".")[0], ""))

    return [
        {
            "entry": entry,
            "actor_url": person(entry.actor),
            "subject_url": subject(entry),
            "subject_is_id": bool(ids[entry.subject]),
            "details": [(name, _as_text(value)) for name, value in entry.details.items()],
            "call_url": ids[entry.subject] in kept
            and _address("traces:call", entry.details.get("call")),
        }
        for entry in entries
    ]


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "—" if value is None else str(value)


def _uuid(text: str) -> UUID | None:
    with suppress(ValueError):
        return UUID(text)
    return None


def _address(route: str, *arguments: object) -> str:
    with suppress(NoReverseMatch):
        return reverse(route, args=arguments)
    return ""
