from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.errors import Forbidden, NotFound
from chat.pages.access import signed_in
from demo import carrier
from demo.seed import is_sample, sample_users
from storage.fields import storable


@require_safe
def orders(request: HttpRequest) -> HttpResponse:
    return render(request, "shop/_orders.html", {"user": signed_in(request)})


@require_POST
def switch_role(request: HttpRequest) -> HttpResponse:
    if not is_sample(signed_in(request)):
        raise Forbidden("not_a_sample", _("Only a sample account can switch roles."))
    user = sample_users().filter(username=storable(request.POST.get("username", ""))).first()
    if user is None:
        raise NotFound("not_found", _("There is no such sample account."))
    login(request, user)
    return redirect("staff:inbox" if user.is_support else "home")


@require_POST
def switch_carrier(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    carrier.set_down("down" in request.POST)
    return render(request, "shop/_carrier.html", {"user": user})
