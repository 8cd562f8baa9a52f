"""The origins that may embed the chat, spelt as a browser spells them."""

import re
from urllib.parse import urlsplit

import idna
from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext as _

from accounts.errors import Refusal

MAX_ORIGINS = 20
_DEFAULT_PORTS = {"http": 80, "https": 443}
# All that a Content-Security-Policy can name, so nothing typed can add to that header.
_HOST = re.compile(r"(?=.{1,253}$)[a-z0-9-]+(\.[a-z0-9-]+)*")


def parse_origins(text: str) -> list[str]:
    typed = text.replace(",", " ").replace("\ufeff", " ").split()
    if not typed:
        raise _refusal(_("Give at least one origin, such as https://shop.example.com."))
    if len(typed) > MAX_ORIGINS:
        raise _refusal(_("A site may have at most %(limit)d origins.") % {"limit": MAX_ORIGINS})
    return list(dict.fromkeys(map(_origin, typed)))


def own_origin(request: HttpRequest) -> str:
    return settings.PUBLIC_URL.lower() or f"{request.scheme}://{request.get_host().lower()}"


def _origin(typed: str) -> str:
    shown = {"typed": typed[:80]}
    if "*" in typed:
        raise _refusal(_("“%(typed)s” has a wildcard. List each origin by name.") % shown)
    try:
        parts = urlsplit(typed)
        host, port = idna.encode(parts.hostname or "", uts46=True).decode(), parts.port
    except ValueError:
        host = ""
    if not _HOST.fullmatch(host) or parts.scheme not in _DEFAULT_PORTS or "@" in parts.netloc:
        message = _("“%(typed)s” is not an origin. Write it like https://shop.example.com.")
        raise _refusal(message % shown)
    origin = f"{parts.scheme}://{host}"
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        origin += f":{port}"
    if parts.path.strip("/") or parts.query or parts.fragment:
        message = _("“%(typed)s” is one page, but only a whole origin can be allowed: %(origin)s")
        raise _refusal(message % (shown | {"origin": origin}))
    return origin


def _refusal(message: str) -> Refusal:
    return Refusal("invalid_origin", message)
