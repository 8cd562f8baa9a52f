from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.models import User
from accounts.roles import Role
from chat.content_policy import policy
from chat.widget.origins import own_origin
from demo.samples import catalog
from demo.seed import ACCOUNTS, sample_users
from demo.storefront.site import storefront_site, token_for
from storage.text import storable

# The shop's sign-in is its own, apart from the console's.
_SHOPPER = "storefront_shopper"


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    context = {
        "site": storefront_site(own_origin(request)),
        "shopper": _shopper(request),
        "shoppers": _shoppers(),
        "products": catalog(),
    }
    response = render(request, "storefront/home.html", context)
    response["Content-Security-Policy"] = policy(frame_src="'self'")
    return response


@require_safe
def token(request: HttpRequest) -> HttpResponse:
    if (shopper := _shopper(request)) is None:
        return HttpResponse(status=204)
    signed = token_for(storefront_site(own_origin(request)), shopper)
    return HttpResponse(signed, content_type="text/plain")


@require_POST
def switch(request: HttpRequest) -> HttpResponse:
    request.session[_SHOPPER] = storable(request.POST.get("username", ""))[:150]
    return redirect("demo:storefront:home")


def _shoppers() -> QuerySet[User]:
    named = [username for username, *_ in ACCOUNTS]
    return sample_users().filter(role=Role.CUSTOMER, username__in=named).order_by("username")


def _shopper(request: HttpRequest) -> User | None:
    return _shoppers().filter(username=request.session.get(_SHOPPER, ACCOUNTS[0][0])).first()
