"""The catalog as it would be with the drafts published."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import orjson

from tools.catalog import Catalog
from tools.catalog_store import Entries, current_state, live_entries
from tools.editing.checking import problems_of
from tools.editing.differences import Difference, difference, fields_of
from tools.layers import Fields, Key, Layers, compile_catalog
from tools.models import Draft
from tools.specs import Kind


@dataclass
class Pending:
    version: int
    live: Entries
    drafts: dict[Key, Draft]

    @classmethod
    def load(cls, only: Collection[Key] | None = None) -> "Pending":
        version = current_state().version
        drafts = {draft.key: draft for draft in Draft.objects.order_by("id")}
        chosen = {key: draft for key, draft in drafts.items() if only is None or key in only}
        return cls(version, live_entries(), chosen)

    @cached_property
    def entries(self) -> Entries:
        entries = dict(self.live)
        position = max((layers.position for layers in entries.values()), default=0)
        for key, draft in self.drafts.items():
            layers = entries.get(key) or Layers(position=(position := position + 1))
            layers = layers.with_edits(key[0], draft.fields)
            # Whoever publishes an entry has looked at it since the deploy.
            layers = replace(layers, stale=[], enabled=layers.enabled and not draft.switches_off)
            entries[key] = Layers(layers.declared) if draft.removes else layers
        gone = {name for (kind, name), d in self.drafts.items() if d.removes and kind is Kind.TOOL}
        for key, layers in entries.items():
            if key[0] is Kind.SCENE and gone & {*(tools := layers.edited.get("tools", ()))}:
                kept = [name for name in tools if name not in gone]
                entries[key] = replace(layers, edited=layers.edited | {"tools": kept})
        return entries

    @cached_property
    def catalog(self) -> Catalog:
        return compile_catalog(self.entries, self.version)

    def fields(self, key: Key) -> Fields | None:
        """Every field of an entry, with its draft laid over it."""
        return fields_of(key, self.entries.get(key))

    @cached_property
    def differences(self) -> list[Difference]:
        return [
            replace(found, authors=self.drafts[key].authors if key in self.drafts else [])
            for key, layers in self.entries.items()
            if layers != self.live.get(key)
            and (found := difference(key, self.live.get(key), layers))
        ]

    @cached_property
    def digest(self) -> str:
        """Of all that a publish would make live, so that nobody publishes what they did not see."""
        content = orjson.dumps([self.version, self.differences])
        return hashlib.sha256(content).hexdigest()[:32]

    def new_problems(self) -> Iterator[tuple[Key, str, str]]:
        """Those that the drafts bring in. What is already wrong does not hold up other work."""
        live = compile_catalog(self.live, self.version)
        removing = any(draft.removes for draft in self.drafts.values())
        for key in self.entries if removing else self.drafts:
            if found := list(problems_of(key, self.catalog)):
                known = set(problems_of(key, live))
                yield from ((key, *problem) for problem in found if problem not in known)
