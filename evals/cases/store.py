"""The cases that a site keeps."""

import hashlib
from dataclasses import dataclass
from typing import Any

import orjson
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.errors import Conflict, NotFound
from accounts.models import User
from accounts.permissions import require_admin
from evals.cases.format import NAME_LENGTH, Case, Results, Suite
from evals.models import SharedResults, StoredCase


@dataclass(frozen=True)
class Imported:
    added: int
    changed: int
    same: int


def digest(value: Any) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]


def shared_json() -> dict[str, Any]:
    return SharedResults.objects.values_list("results", flat=True).first() or {}


def shared_results() -> Results:
    return Suite(results=shared_json()).results


def stored_suite() -> Suite:
    cases = [row.case for row in StoredCase.objects.order_by("id")]
    return Suite(results=shared_json(), cases=cases)


def stamp() -> str:
    """Changes whenever a case is saved, even as it once was: its results may be of another text."""
    saved = StoredCase.objects.order_by("id").values_list("id", "updated_at")
    return digest([list(saved), shared_json()])


def find_case(pk: int) -> StoredCase:
    if row := StoredCase.objects.filter(pk=pk).first():
        return row
    raise NotFound("no_case", _("There is no such case."))


def add_case(*, case: Case, actor: User, **origin: Any) -> StoredCase:
    """One with no name gets a free one."""
    require_admin(actor)
    name, number = case.title, 1
    while not case.name and StoredCase.objects.filter(name=name).exists():
        name = f"{case.title[: NAME_LENGTH - 10]} ({(number := number + 1)})"
    with transaction.atomic():
        row = _write(StoredCase(**origin), case, name)
        audit.record("case.added", actor, f"case {row.pk}")
    return row


@transaction.atomic
def change_case(*, pk: int, case: Case, seen: str, actor: User, untie: bool = False) -> StoredCase:
    """`untie` says that nothing of the customer's is left in it, so it may outlive them."""
    require_admin(actor)
    row = StoredCase.objects.select_for_update().filter(pk=pk).first() or find_case(pk)
    if row.revision != seen:
        message = _("Someone else has changed this case. Save again to replace their version.")
        raise Conflict("case_changed", message)
    if untie and row.customer_id:
        row.customer = row.turn_id = None
        row.results.all().delete()  # They hold the words as they were before.
        audit.record("case.untied", actor, f"case {pk}")
    audit.record("case.changed", actor, f"case {pk}")
    return _write(row, case, case.name or row.name)


@transaction.atomic
def delete_case(*, pk: int, actor: User) -> None:
    require_admin(actor)
    find_case(pk).delete()
    audit.record("case.deleted", actor, f"case {pk}")


@transaction.atomic
def share_results(*, results: Results, actor: User) -> None:
    require_admin(actor)
    _store_shared(Suite(results=results).as_json()["results"])
    audit.record("case_results.changed", actor, "cases")


@transaction.atomic
def import_suite(*, suite: Suite, actor: User | None) -> Imported:
    """A case replaces the one of its name, and a tool's shared results replace that tool's."""
    if actor:
        require_admin(actor)
    rows = {row.name: row for row in StoredCase.objects.defer("spec")}
    added = changed = 0
    for case in suite.cases:
        row = rows.get(case.title) or StoredCase()
        if row.revision != digest(_spec(case, case.title)):
            added, changed = added + (not row.pk), changed + bool(row.pk)
            _write(row, case, case.title)
    if suite.results:
        _store_shared(shared_json() | suite.as_json()["results"])
    audit.record("cases.imported", actor, "cases", added=added, changed=changed)
    return Imported(added, changed, len(suite.cases) - added - changed)


def export_suite(*, actor: User) -> Suite:
    require_admin(actor)
    audit.record("cases.exported", actor, "cases")
    return stored_suite()


def _store_shared(results: dict[str, Any]) -> None:
    SharedResults.objects.update_or_create(id=1, defaults={"results": results})


def _spec(case: Case, name: str) -> dict[str, Any]:
    return {"name": name} | case.as_json() | {"name": name}


def _write(row: StoredCase, case: Case, name: str) -> StoredCase:
    row.name, row.kind, row.spec = name, case.kind, _spec(case, name)
    row.revision = digest(row.spec)
    try:
        row.save()
    except IntegrityError:
        message = _("Another case is called %(name)s.") % {"name": name}
        raise Conflict("name_taken", message) from None
    return row
