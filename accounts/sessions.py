"""Django's database sessions, read without the ORM's compiler: every message checks its own."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from storage import rows
from storage.text import storable


# The name is part of the salt with which stored sessions are signed.
class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        key = storable(self.session_key or "")
        found = rows.first(Session, session_key=key, expire_date__gt=timezone.now())
        if found is None:
            self._session_key = None
        return found
