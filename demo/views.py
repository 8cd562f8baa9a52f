from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from chat.pages.access import signed_in


@require_safe
def orders(request: HttpRequest) -> HttpResponse:
    return render(request, "shop/_orders.html", {"user": signed_in(request)})
