"""Where the widget's frame trades a site's token for a session, and gives the session up."""

from dataclasses import asdict

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import BaseModel, Field

from accounts.errors import Forbidden
from chat import inputs
from chat.bearers import bearer_secret
from chat.open_view import open_view
from chat.pages.signing_in import address_of
from chat.socket_access import is_own_origin
from chat.widget import sessions
from chat.widget.sites import live_site


class SessionRequest(BaseModel):
    token: str | None = Field(
        default=None, description=gettext_noop("The site's token, or none for a visitor.")
    )
    visitor_pass: str | None = Field(
        default=None, description=gettext_noop("From a visitor's last session.")
    )
    origin: str = Field(
        default="", description=gettext_noop("The origin of the page around the frame.")
    )
    enrol: bool = Field(
        default=True, description=gettext_noop("Whether somebody new is given an account.")
    )


@open_view("POST")
def open_session(request: HttpRequest, site_key: str) -> HttpResponse:
    _require_the_frame(request)
    site, given = live_site(site_key), inputs.parse(SessionRequest, request.body)
    former = bearer_secret(request) or ""
    if given.token is not None:
        opened = sessions.open_for_customer(
            site=site, token=given.token, former=former, origin=given.origin, enrol=given.enrol
        )
    else:
        opened = sessions.open_for_visitor(
            site=site,
            visitor_pass=given.visitor_pass or "",
            former=former,
            address=address_of(request),
            enrol=given.enrol,
        )
    return JsonResponse({"session": opened and asdict(opened)})


@open_view("POST")
def end_session(request: HttpRequest) -> HttpResponse:
    sessions.end(bearer_secret(request) or "")
    return JsonResponse({})


def _require_the_frame(request: HttpRequest) -> None:
    """The host page's scripts can see the token, but cannot set these headers."""
    fetched_from = request.headers.get("Sec-Fetch-Site", "same-origin")
    if fetched_from != "same-origin" or not is_own_origin(request):
        raise Forbidden("wrong_origin", _("Only the widget's own frame may open a session."))
