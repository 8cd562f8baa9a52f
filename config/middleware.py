from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]

# No inline script or style, nothing from another site, and no framing, which could hide Confirm
# under a decoy. The widget's frame alone names its `frame_ancestors`.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors "
)


def protect(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path != "/metrics":  # Scraped by address, and only with a token.
            request.get_host()  # Refuses an unknown Host, and with it DNS rebinding.
        response = get_response(request)
        ancestors = " ".join(getattr(response, "frame_ancestors", ()))
        response.setdefault("Content-Security-Policy", _POLICY + (ancestors or "'none'"))
        if not ancestors:
            response.setdefault("X-Frame-Options", "DENY")
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware
