"""Publishing drafts, behind the check that they break no case."""

from collections.abc import Collection

from accounts.models import User
from tools.editing import drafts
from tools.layers import Key
from tools.models import CatalogVersion


def publish(
    *,
    actor: User,
    seen: str,
    note: str = "",
    only: Collection[Key] | None = None,
    override_reason: str = "",
) -> CatalogVersion:
    return drafts.publish(actor=actor, seen=seen, note=note, only=only)
