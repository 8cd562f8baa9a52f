"""What every staff and console page has in common."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.models import User
from accounts.permissions import require_admin, require_staff
from admin_console.pages.sidebar import sidebar_for
from admin_console.paging import Listing
from chat import inputs
from chat.pages.access import signed_in


def staff_member(request: HttpRequest) -> User:
    user = signed_in(request)
    require_staff(user)
    return user


def admin_member(request: HttpRequest) -> User:
    user = signed_in(request)
    require_admin(user)
    return user


def listing_asked(request: HttpRequest) -> Listing:
    return inputs.parse_query(Listing, request.GET)


def flash(request: HttpRequest, text: str, tone: str = "success") -> None:
    """Say this at the top of the next page, which is usually the one after a redirect."""
    request.session["flashes"] = [*request.session.get("flashes", ()), [str(text), tone]]


def staff_page(request: HttpRequest, section: str, context: dict[str, Any]) -> HttpResponse:
    frame = _frame(request, staff_member(request), f"staff:{section}")
    return render(request, f"staff/{section}.html", context | frame)


def console_page(
    request: HttpRequest, template: str, section: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    """An admin's page. `section` is the URL name of its link in the sidebar."""
    frame = _frame(request, admin_member(request), section)
    return render(request, template, context | frame, status=status)


def _frame(request: HttpRequest, user: User, section: str) -> dict[str, Any]:
    groups, counts = sidebar_for(user, section)
    flashes = request.session.pop("flashes", ())
    return {"section": section, "sidebar": groups, "counts": counts, "flashes": flashes}
