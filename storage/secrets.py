"""A column for credentials, encrypted so that a copy of the database does not give them away."""

import base64
import hashlib
from functools import cache
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.db import models


class Unreadable(str):
    """Empty text in place of a secret that none of the keys opens. Saving it loses nothing."""

    stored = ""


class SecretText(models.TextField):
    def get_prep_value(self, value: Any) -> str:
        if isinstance(value, Unreadable):
            return value.stored
        return _cipher().encrypt(value.encode()).decode() if value else ""

    def to_python(self, value: Any) -> Any:
        return value

    def from_db_value(self, value: str | None, *_: object) -> str | None:
        try:
            return value and _cipher().decrypt(value).decode()
        except InvalidToken:
            unreadable = Unreadable()
            unreadable.stored = value or ""
            return unreadable


@cache
def _cipher() -> MultiFernet:
    """The first key encrypts, and any of them decrypts."""
    digests = (hashlib.sha256(f"secrets:{k}".encode()).digest() for k in settings.ENCRYPTION_KEYS)
    return MultiFernet(Fernet(base64.urlsafe_b64encode(digest)) for digest in digests)
