from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.errors import Forbidden, NotFound
from admin_console.pages.frame import admin_member, flash
from chat.pages.access import signed_in
from demo import carrier, tour
from demo.history.keeping import remove_history
from demo.models import SeenPage
from demo.seed import is_sample, sample_users
from storage.text import storable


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
    if step := tour.STEPS.get(request.POST.get("step", "")):
        return redirect(step.address)
    return redirect("staff:inbox" if user.is_support else "home")


@require_POST
def switch_carrier(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    carrier.set_down("down" in request.POST)
    return render(request, "shop/_carrier.html", {"user": user})


@require_safe
def tour_steps(request: HttpRequest) -> HttpResponse:
    return render(request, "shop/_tour.html", {"user": signed_in(request)})


@require_POST
def saw_trace(request: HttpRequest) -> HttpResponse:
    admin_member(request)
    SeenPage.objects.get_or_create(name="trace")
    return HttpResponse(status=204)


@require_POST
def remove_samples(request: HttpRequest) -> HttpResponse:
    remove_history(actor=signed_in(request))
    flash(request, _("The sample history is gone. What you see now really happened."))
    return redirect("dashboard:overview")
