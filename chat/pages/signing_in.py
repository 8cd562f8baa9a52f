from django.contrib.auth import login, logout
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods, require_POST

from accounts.errors import Refusal
from accounts.first_admin import create_first_admin, require_setup_secret
from accounts.login import check_password
from chat.pages.forms import FirstAdminForm, SignInForm

_form_page = require_http_methods(["GET", "HEAD", "POST"])


@_form_page
def sign_in(request: HttpRequest) -> HttpResponse:
    form, status = SignInForm(request.POST or None), 200
    if form.is_valid():
        try:
            user = check_password(**form.cleaned_data, address=request.META.get("REMOTE_ADDR", ""))
        except Refusal as refusal:
            form.add_error(None, refusal.message)
            status = refusal.status
        else:
            login(request, user)
            return HttpResponseRedirect(_destination(request))
    return render(request, "accounts/login.html", {"form": form}, status=status)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("login")


@_form_page
def first_admin(request: HttpRequest, secret: str) -> HttpResponse:
    require_setup_secret(secret)
    form = FirstAdminForm(request.POST or None)
    if form.is_valid():
        user = form.save(commit=False)
        create_first_admin(secret=secret, user=user)
        login(request, user)
        return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


def _destination(request: HttpRequest) -> str:
    wanted = request.GET.get("next", "")
    is_local = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    return wanted if is_local else reverse("home")
