"""What every staff page has in common."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.models import User
from accounts.permissions import require_staff
from admin_console.api.views import Listing
from admin_console.counts import queue_counts
from chat import inputs
from chat.pages.access import signed_in


def staff_member(request: HttpRequest) -> User:
    user = signed_in(request)
    require_staff(user)
    return user


def listing_asked(request: HttpRequest) -> Listing:
    return inputs.parse_query(Listing, request.GET)


def staff_page(request: HttpRequest, section: str, context: dict[str, Any]) -> HttpResponse:
    frame = {"section": section, "counts": queue_counts(staff_member(request))}
    return render(request, f"staff/{section}.html", context | frame)
