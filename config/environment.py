"""Reading environment variables, with an error that names the one at fault."""

import base64
import json
import math
import os
import re
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import platformdirs
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

_WINDOWS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_WINDOWS |= {"h": 3600, "hour": 3600, "d": 86400, "day": 86400}


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def names(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]


def invalid(name: str, expected: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{name} must be {expected}, not {text(name)!r}.")


def seconds(name: str, default: float) -> float:
    try:
        value = float(text(name, str(default)))
    except ValueError:
        value = math.nan
    if not 0 < value < 10**9:
        raise invalid(name, "a number of seconds above 0")
    return value


def count(name: str, default: int, *, least: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < least:
        raise invalid(name, f"a whole number from {least} up")
    return int(value)


def limit(name: str, default: int | None) -> int | None:
    """A count, or None for `off`."""
    if text(name, "" if default else "off").lower() == "off":
        return None
    return count(name, default or 0)


def choice(name: str, options: tuple[str, ...], default: str) -> str:
    if (value := text(name, default).lower()) not in options:
        raise invalid(name, " or ".join(options))
    return value


def rate(name: str, default: str) -> tuple[int, int] | None:
    """A count and its window in seconds, or None for `off`."""
    if (value := text(name, default).lower()) == "off":
        return None
    match = re.fullmatch(r"([1-9]\d{0,11}) */ *([a-z]+)", value)
    if not match or match[2] not in _WINDOWS:
        raise invalid(name, "like 30/min (per sec, min, hour or day) or off")
    return int(match[1]), _WINDOWS[match[2]]


def url(name: str, schemes: tuple[str, ...] = ("http", "https")) -> str:
    value = text(name)
    try:
        parts = urlsplit(value)
        sound = parts.scheme in schemes and ("," in parts.netloc or parts.port != 0)
    except ValueError:
        sound = False
    if value and not sound:
        # The value is left out: it may hold a password.
        raise ImproperlyConfigured(
            f"{name} must be a URL that starts with {' or '.join(schemes)}://."
        )
    return value


def redis_url(name: str) -> str:
    """Over TLS it says whether to verify the certificate: unless told to, Celery does not."""
    value = url(name, ("redis", "rediss"))
    if (parts := urlsplit(value)).scheme != "rediss":
        return value
    query = dict(parse_qsl(parts.query))
    # Celery also takes `CERT_NONE`, and redis-py only `none`.
    query["ssl_cert_reqs"] = query.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    return parts._replace(query=urlencode(query)).geturl()


def signing_key(name: str) -> bytes:
    """Any text, or base64 after `whsec_` as the Standard Webhooks libraries expect."""
    value = text(name)
    try:
        key = base64.b64decode(value[6:]) if value.startswith("whsec_") else value.encode()
    except ValueError:
        key = b""
    if len(key) < 16:
        raise ImproperlyConfigured(f"{name} must be a secret of at least 16 bytes.")
    return key


def json_object(name: str) -> dict[str, Any]:
    try:
        value = json.loads(text(name, "{}"))
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise invalid(name, 'a JSON object such as {"temperature": 0}')
    return value


def data_dir(default_name: str = "handrail") -> Path:
    chosen = text("HANDRAIL_DATA_DIR") or platformdirs.user_data_dir(default_name)
    return Path(chosen).expanduser().resolve()


def create_data_dir() -> None:
    try:
        data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
        # The folder may be one that others can read, and the database holds conversations.
        (data_dir() / "handrail.sqlite3").touch(mode=0o600)
    except OSError as error:
        raise ImproperlyConfigured(f"HANDRAIL_DATA_DIR cannot be used: {error}") from None


def stored_secret() -> str:
    """The embedded set-up's secret key, made on first use."""
    create_data_dir()
    path = data_dir() / "secret-key"
    with FileLock(data_dir() / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
