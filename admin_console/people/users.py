"""The list of people, and one person's page."""

from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from accounts import identities, users
from accounts.errors import Refusal
from accounts.models import User
from accounts.resets import make_reset_link
from accounts.roles import Role
from admin_console.pages.frame import admin_member, console_page, flash
from admin_console.people.paging import asked_in, page_of
from chat.pages.access import form_page
from chat.pages.refusals import refusals_in, status_of

ROLE_CHOICES = [(role.value, role.label) for role in users.GIVEN_ROLES]
ROLE_HELP = gettext_lazy(
    "Operators work the inbox, approvers give second approvals, and admins do both and use this "
    "console. All staff can read every conversation."
)
_GROUPS = [
    ("", gettext_lazy("Everyone")),
    ("staff", gettext_lazy("All staff")),
    *Role.choices,
    ("deactivated", gettext_lazy("Deactivated")),
]


class Search(forms.Form):
    search = forms.CharField(required=False, max_length=255)
    group = forms.ChoiceField(required=False, choices=_GROUPS)
    after = forms.CharField(required=False, max_length=150, strip=False)


class UserForm(forms.Form):
    role = forms.ChoiceField(label=gettext_lazy("Role"), choices=ROLE_CHOICES, help_text=ROLE_HELP)
    email = forms.EmailField(
        label=gettext_lazy("E-mail address"),
        required=False,
        max_length=254,
        help_text=gettext_lazy("Notices and password resets go here."),
    )


@require_safe
@login_required
def listing(request: HttpRequest) -> HttpResponse:
    actor, asked = admin_member(request), asked_in(request, Search)
    found = users.find_users(actor=actor, search=asked["search"], group=asked["group"])
    if asked["after"]:
        found = found.filter(username__gt=asked["after"])
    context = {"asked": asked, "groups": _GROUPS, **page_of(found, "username")}
    return console_page(request, "console/people/users.html", "people:users", context)


@form_page
@login_required
def detail(request: HttpRequest, person_id: int) -> HttpResponse:
    actor = admin_member(request)
    person = users.get_user(user_id=person_id, actor=actor)
    form = UserForm(request.POST or None, initial=vars(person))
    if form.is_valid():
        with refusals_in(form):
            users.change_user(user=person, actor=actor, **form.cleaned_data)
            if person == actor and form.cleaned_data["role"] != Role.ADMIN:
                return redirect("home")
            flash(request, _("Saved."))
            return redirect("people:user", person.pk)
    return _person_page(request, person, {"form": form}, status_of(form))


@require_POST
def access(request: HttpRequest, person_id: int) -> HttpResponse:
    actor = admin_member(request)
    person = users.get_user(user_id=person_id, actor=actor)
    try:
        match request.POST.get("change"):
            case "deactivate":
                users.deactivate(user=person, actor=actor)
                flash(request, _("Deactivated. Their sessions and tokens have ended."))
            case "reactivate":
                users.reactivate(user=person, actor=actor)
                flash(request, _("Reactivated. They can sign in again."))
            case "disconnect":
                identities.disconnect(user=person, actor=actor)
                flash(request, _("Disconnected from the provider, and signed out."))
    except Refusal as refusal:
        flash(request, refusal.message, "danger")
    return redirect("people:user", person.pk)


@require_POST
def reset_link(request: HttpRequest, person_id: int) -> HttpResponse:
    actor = admin_member(request)
    person = users.get_user(user_id=person_id, actor=actor)
    link = make_reset_link(user=person, actor=actor)
    return _person_page(request, person, {"form": UserForm(initial=vars(person)), "link": link})


def _person_page(
    request: HttpRequest, person: User, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    context |= {
        "person": person,
        "identity": person.identities.first(),
        "conversations": person.conversations.filter(seq__gt=0).count(),
        "tokens": person.tokens.count(),
    }
    return console_page(request, "console/people/user.html", "people:users", context, status)
