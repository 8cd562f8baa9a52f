"""What an admin does to a tool at once, with no draft."""

from django.utils.translation import gettext as _

from accounts import audit
from accounts.errors import NotFound
from accounts.models import User
from accounts.permissions import require_admin
from tools import breakers
from tools.catalog_store import switch


def switch_tool(*, name: str, on: bool, actor: User) -> None:
    require_admin(actor)
    if not switch(name, on=on, actor=actor):
        raise NotFound("no_tool", _("No published tool has this name."))


def reset_breaker(*, name: str, actor: User) -> None:
    require_admin(actor)
    breakers.reset(name)
    audit.record("breaker.reset", actor, name)
