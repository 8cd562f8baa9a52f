from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_GET

_TEXT = "text/plain; version=0.0.4; charset=utf-8"


@require_GET
@gzip_page
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    scheme, _space, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(
        token.strip(), settings.METRICS_TOKEN
    ):
        advice = "Send HANDRAIL_METRICS_TOKEN as a bearer token.\n"
        return HttpResponse(advice, _TEXT, 401, headers={"WWW-Authenticate": "Bearer"})
    # Most sites never load the Prometheus client.
    from insights.metrics.families import exposition

    return HttpResponse(exposition(), _TEXT)
