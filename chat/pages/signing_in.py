from ipaddress import IPv6Address

from django.conf import settings
from django.contrib.auth import login, logout
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.errors import Refusal
from accounts.first_admin import create_first_admin, require_setup_secret
from accounts.login import check_password
from chat.pages.access import form_page
from chat.pages.forms import NewUserForm, SignInForm


@form_page
def sign_in(request: HttpRequest) -> HttpResponse:
    form = SignInForm(request.POST or None)
    if form.is_valid():
        try:
            user = check_password(**form.cleaned_data, address=address_of(request))
        except Refusal as refusal:
            return sign_in_page(request, form, refusal)
        login(request, user)
        return HttpResponseRedirect(destination(request))
    return sign_in_page(request, form)


def sign_in_page(
    request: HttpRequest, form: SignInForm | None = None, refusal: Refusal | None = None
) -> HttpResponse:
    context = {"form": form or SignInForm(), "refusal": refusal, "provider": provider_name()}
    status = refusal.status if refusal else 200
    return render(request, "accounts/login.html", context, status=status)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("login")


@form_page
def first_admin(request: HttpRequest, secret: str) -> HttpResponse:
    require_setup_secret(secret)
    form = NewUserForm(request.POST or None)
    if form.is_valid():
        user = form.save(commit=False)
        create_first_admin(secret=secret, user=user)
        login(request, user)
        return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


def destination(request: HttpRequest, default: str = "home") -> str:
    wanted = request.GET.get("next", "")
    is_local = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    return wanted if is_local else reverse(default)


def address_of(request: HttpRequest) -> str:
    """What a rate limit counts by. One home has a whole /64 of IPv6 addresses."""
    address = str(request.META.get("REMOTE_ADDR", ""))
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or int(parsed) >> 64)


def provider_name() -> str:
    """Empty unless staff can sign in through a provider."""
    return str(settings.OIDC_ISSUER and (settings.OIDC_NAME or _("single sign-on")))
