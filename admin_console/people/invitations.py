from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from accounts import invitations
from accounts.roles import Role
from admin_console.pages.frame import admin_member, console_page, flash
from admin_console.people.paging import asked_in, page_of
from admin_console.people.users import ROLE_CHOICES, ROLE_HELP
from chat.pages.access import form_page
from chat.pages.refusals import refusals_in, status_of


class Position(forms.Form):
    after = forms.IntegerField(required=False)


class InvitationForm(forms.Form):
    email = forms.EmailField(
        label=gettext_lazy("E-mail address (optional)"), required=False, max_length=254
    )
    role = forms.ChoiceField(
        label=gettext_lazy("Role"), choices=ROLE_CHOICES, initial=Role.OPERATOR, help_text=ROLE_HELP
    )


@form_page
@login_required
def page(request: HttpRequest) -> HttpResponse:
    actor, form, made = admin_member(request), InvitationForm(request.POST or None), {}
    if form.is_valid():
        with refusals_in(form):
            link, emailed = invitations.invite(**form.cleaned_data, actor=actor)
            made = {"link": link, "emailed": emailed, "email": form.cleaned_data["email"]}
            form = InvitationForm()
    found = invitations.open_invitations(actor=actor)
    if after := asked_in(request, Position)["after"]:
        found = found.filter(pk__lt=after)
    context = {"form": form, "sends_email": settings.SENDS_EMAIL, **made, **page_of(found, "pk")}
    template = "console/people/invitations.html"
    return console_page(request, template, "people:users", context, status_of(form))


@require_POST
def revoke(request: HttpRequest, invitation_id: int) -> HttpResponse:
    invitations.revoke_invitation(invitation_id=invitation_id, actor=admin_member(request))
    flash(request, _("The invitation is revoked."))
    return redirect("people:invitations")
