"""The catalog in the database: what the code declares, with people's edits laid over it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from accounts import audit
from accounts.roles import Role
from storage import rows
from tools.catalog import Catalog, Tool
from tools.models import CatalogEntry, CatalogState, SceneEntry, ToolEntry
from tools.registry import Registry
from tools.specs import Audience, Permission, SceneSpec, Spec, ToolSpec

_compiled = Catalog([], [], version=-1)


def current_state() -> CatalogState:
    return rows.first(CatalogState, id=1) or CatalogState()


def current_catalog() -> Catalog:
    return catalog_at(current_state())


def catalog_at(state: CatalogState) -> Catalog:
    """No query, unless the version has changed since this process last compiled it."""
    global _compiled
    if _compiled.version != (version := state.version):
        tools = [_tool(entry) for entry in ToolEntry.objects.order_by("position", "name")]
        scenes = [_scene(entry) for entry in SceneEntry.objects.order_by("position", "name")]
        _compiled = Catalog(filter(None, tools), filter(None, scenes), version)
    return _compiled


def store_declarations(registry: Registry) -> None:
    """Bring the catalog into line with the code. Edits are kept, even for a tool that has gone."""
    with _changing("catalog.deployed"):
        _declare(ToolEntry, [code.spec for code in registry.tools.values()])
        _declare(SceneEntry, registry.scene_specs())


def store_edits(*, tools: Iterable[ToolSpec], scenes: Iterable[SceneSpec]) -> None:
    """Store the fields that these specs set, as far as they differ from the code's."""
    with _changing("catalog.imported"):
        _edit(ToolEntry, tools)
        _edit(SceneEntry, scenes)


def switch(name: str, *, on: bool) -> bool:
    """The kill switch. It also stops calls that are already approved. False for an unknown name."""
    with _changing("tool.enabled" if on else "tool.disabled", name):
        return bool(ToolEntry.objects.filter(name=name).update(enabled=on))


@contextmanager
def _changing(action: str, subject: str = "catalog") -> Iterator[None]:
    with transaction.atomic():
        state, _ = CatalogState.objects.select_for_update().get_or_create(id=1)
        before = _contents()
        yield
        if _contents() != before:
            state.version += 1
            state.save()
            audit.record(action, None, subject, version=state.version)


def _contents() -> list[Any]:
    return [list(table.objects.order_by("name").values()) for table in (ToolEntry, SceneEntry)]


def _declare(table: type[ToolEntry | SceneEntry], specs: list[Any]) -> None:
    table.objects.exclude(name__in=[spec.name for spec in specs]).update(declared=None)
    entries: list[Any] = [
        table(name=spec.name, position=position, declared=spec.model_dump(mode="json"))
        for position, spec in enumerate(specs)
    ]
    table.objects.bulk_create(
        entries,
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["declared", "position"],
    )


def _edit(table: type[ToolEntry | SceneEntry], specs: Iterable[Spec]) -> None:
    entries: dict[str, Any] = {entry.name: entry for entry in table.objects.all()}
    for spec in specs:
        entry = entries.setdefault(spec.name, table(name=spec.name, position=len(entries)))
        declared = entry.declared or {}
        given = spec.model_dump(mode="json", exclude_unset=True)
        if isinstance(spec, SceneSpec) and "tools" in given:
            # Kept as a difference, so that a tool which the code adds later joins the scene.
            given["without"] = [
                name for name in declared.get("tools", ()) if name not in spec.tools
            ]
            given["tools"] = [name for name in spec.tools if name not in declared.get("tools", ())]
        edited = entry.edited | given
        entry.edited = {k: v for k, v in edited.items() if k not in declared or declared[k] != v}
        entry.save()


def _merged(entry: CatalogEntry) -> dict[str, Any]:
    return {**(entry.declared or {}), **entry.edited, "name": entry.name}


def _tool(entry: ToolEntry) -> Tool | None:
    fields = _merged(entry)
    if "permission" not in fields:
        return None
    declared = ToolSpec(**entry.declared) if entry.declared else None
    levels = [Permission(layer["permission"]) for layer in (fields, entry.declared) if layer]
    fields["permission"] = max(levels, key=lambda level: level.strictness)
    if declared:
        # Only the code knows what it does, and its guards cannot be edited away.
        fields |= declared.model_dump(include={"writes", "idempotent", "injected", "vouches"})
        fields["mask"] = list(dict.fromkeys([*declared.mask, *fields["mask"]]))
        if declared.ungrounded == "block":
            fields["ungrounded"] = "block"
    return Tool(ToolSpec(**fields), declared, entry.enabled)


def _scene(entry: SceneEntry) -> SceneSpec | None:
    if not entry.declared and not entry.edited:
        return None
    fields = _merged(entry)
    if entry.declared:
        declared, edited = Audience(entry.declared["audience"]), Audience(fields["audience"])
        if any(edited.includes(role) and not declared.includes(role) for role in Role):
            fields["audience"] = declared
    without = fields.pop("without", ())
    names = [*(entry.declared or {}).get("tools", ()), *entry.edited.get("tools", ())]
    fields["tools"] = [name for name in dict.fromkeys(names) if name not in without]
    return SceneSpec(**fields)
