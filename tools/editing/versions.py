"""The catalog's past: reading a version, and going back to one."""

from dataclasses import replace

from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext as _

from accounts.errors import NotFound, Refusal
from accounts.models import User
from accounts.permissions import require_admin
from tools.catalog import Catalog
from tools.catalog_store import Entries, changing, current_catalog
from tools.editing.differences import Difference, difference
from tools.layers import Key, Layers, compile_catalog
from tools.models import CatalogVersion, Revision
from tools.rebasing import redeclare


def entries_at(version: int) -> Entries:
    same = Revision.objects.filter(kind=OuterRef("kind"), name=OuterRef("name"))
    latest = same.filter(version__lte=version).order_by("-version").values("version")[:1]
    return {row.key: row.layers for row in Revision.objects.filter(version=Subquery(latest))}


def catalog_of(version: int) -> Catalog:
    live = current_catalog()
    return live if live.version == version else compile_catalog(entries_at(version), version)


def differences_in(version: int) -> list[Difference]:
    """What this version changed."""
    before = entries_at(version - 1)
    revisions = Revision.objects.filter(version=version).order_by("kind", "name")
    found = (difference(row.key, before.get(row.key), row.layers) for row in revisions)
    return list(filter(None, found))


def roll_back(*, to: int, actor: User, only: Key | None = None) -> CatalogVersion:
    """Make a new version with the edits of an old one. The code and the kill switches stay."""
    require_admin(actor)
    if not CatalogVersion.objects.filter(pk=to).exists():
        raise NotFound("no_version", _("There is no such version."))
    with changing("catalog.rolled_back", actor, note=f"→ {to}") as change:
        old = entries_at(to)
        for key in [only] if only else old.keys() | change.entries.keys():
            change.entries[key] = _restored(old.get(key), change.entries.get(key))
    if change.version is None:
        raise Refusal(
            "nothing_to_roll_back", _("The live edits are already those of that version.")
        )
    return change.version


def _restored(then: Layers | None, now: Layers | None) -> Layers:
    now = now or replace(then or Layers(), declared=None, edited={})
    then = then or Layers()
    then = redeclare(then, now.declared) if now.declared else then
    return now if then.edited == now.edited else replace(now, edited=then.edited, stale=then.stale)
