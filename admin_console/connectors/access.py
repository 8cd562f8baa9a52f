from collections.abc import Callable
from functools import wraps

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_http_methods

View = Callable[..., HttpResponse]


def page(view: View) -> View:
    """Send a stranger to sign in, unless htmx asks: it would swap the sign-in page into ours."""
    guarded = login_required(view)

    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def choose(request: HttpRequest, **names: str) -> HttpResponse:
        return (view if "HX-Request" in request.headers else guarded)(request, **names)

    return choose
