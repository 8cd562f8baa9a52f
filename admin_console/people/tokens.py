from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from accounts import tokens
from accounts.models import User
from admin_console.pages.frame import admin_member, console_page, flash
from admin_console.people.paging import asked_in, page_of
from chat.pages.access import form_page
from chat.pages.refusals import refusals_in, status_of


class Search(forms.Form):
    search = forms.CharField(required=False, max_length=255)
    after = forms.IntegerField(required=False)


class TokenForm(forms.Form):
    name = forms.CharField(
        label=gettext_lazy("Name"), max_length=80, help_text=gettext_lazy("What will use it.")
    )
    user = forms.ModelChoiceField(
        User.objects.all(),
        to_field_name="username",
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
        label=gettext_lazy("Acts as"),
        help_text=gettext_lazy("A username. The token has that user's role."),
        error_messages={"invalid_choice": gettext_lazy("There is no such user.")},
    )
    days = forms.TypedChoiceField(
        label=gettext_lazy("Expires"),
        coerce=int,
        empty_value=None,
        required=False,
        initial=90,
        choices=[
            (7, gettext_lazy("In 7 days")),
            (30, gettext_lazy("In 30 days")),
            (90, gettext_lazy("In 90 days")),
            (365, gettext_lazy("In a year")),
            ("", gettext_lazy("Never")),
        ],
    )


@form_page
@login_required
def page(request: HttpRequest) -> HttpResponse:
    actor, asked, secret = admin_member(request), asked_in(request, Search), ""
    initial = {"user": actor.username}
    form = TokenForm(request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_in(form):
            secret = tokens.create_token(**form.cleaned_data, actor=actor)
            form = TokenForm(initial=initial)
    found = tokens.find_tokens(actor=actor, search=asked["search"])
    if asked["after"]:
        found = found.filter(pk__lt=asked["after"])
    context = {"form": form, "secret": secret, "asked": asked, **page_of(found, "pk")}
    template = "console/people/tokens.html"
    return console_page(request, template, "people:tokens", context, status_of(form))


@require_POST
def revoke(request: HttpRequest, api_token_id: int) -> HttpResponse:
    tokens.revoke_token(token_id=api_token_id, actor=admin_member(request))
    flash(request, _("The token is revoked."))
    return redirect("people:tokens")
