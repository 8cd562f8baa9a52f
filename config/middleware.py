from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from chat.content_policy import policy

View = Callable[[HttpRequest], HttpResponse]

_POLICY = policy()


def protect(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path != "/metrics":  # Scraped by address, and only with a token.
            request.get_host()  # Refuses an unknown Host, and with it DNS rebinding.
        response = get_response(request)
        response.setdefault("Content-Security-Policy", _POLICY)
        if "frame-ancestors 'none'" in response["Content-Security-Policy"]:
            response.setdefault("X-Frame-Options", "DENY")
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware
