"""Going to the staff's sign-in provider, and coming back."""

from types import ModuleType
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from accounts import identities
from accounts.errors import Refusal
from accounts.invitations import get_invitation
from accounts.permissions import require_staff
from chat.pages.access import signed_in
from chat.pages.signing_in import address_of, destination, sign_in_page


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    protocol = _protocol()
    purpose: dict[str, Any] = {"next": destination(request, default="staff:inbox")}
    if secret := request.POST.get("invitation"):
        purpose["invitation"] = get_invitation(secret).pk
    elif "connect" in request.POST:
        require_staff(user := signed_in(request))
        purpose["connect"] = user.pk
    try:
        identities.count_attempt(address_of(request))
        address = protocol.provider_address(request, purpose)
    except Refusal as refusal:
        return sign_in_page(request, refusal=refusal)
    # Not a redirect: a browser holds every hop after a form to the policy's `form-action`, and
    # nobody knows through which hosts a provider will lead.
    return render(request, "accounts/leaving.html", {"address": address})


@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    protocol = _protocol()
    try:
        claims, purpose = protocol.read_answer(request)
        if "connect" not in purpose:
            login(request, identities.user_for(claims, invitation_id=purpose.get("invitation")))
            return HttpResponseRedirect(purpose["next"])
    except Refusal as refusal:
        return sign_in_page(request, refusal=refusal)
    if (user := signed_in(request)).pk == purpose["connect"]:
        identities.connect(claims, actor=user)
    return redirect("account:page")


def _protocol() -> ModuleType:
    if not settings.OIDC_ISSUER:
        raise Http404
    from chat.pages import oidc_protocol  # It needs allauth's apps to be installed.

    return oidc_protocol
