"""The gate: an ordered list of checks that every call passes before it may run.

It is a function of the catalog, the call and a context, so a replay needs no database.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tools.arguments import parse_arguments
from tools.catalog import Catalog, Tool
from tools.errors import Code, ToolError
from tools.identifiers import Identifier, find_identifiers
from tools.provenance import Source, find_source
from tools.schema import find_problems, format_path


@dataclass(frozen=True)
class GateContext:
    catalog: Catalog
    role: str
    sources: Iterable[Source] = ()
    """Iterated once for each identifier."""


@dataclass
class Verdict:
    """A proposed call and what the gate found. Checks fill it in as they pass."""

    name: str
    arguments_text: str
    found: Tool | None = None
    arguments: dict[str, Any] | None = None
    passed: list[str] = field(default_factory=list)
    failed: str | None = None
    error: ToolError | None = None
    origins: dict[str, str] = field(default_factory=dict)
    """Each identifier's path, and where its value came from."""
    ungrounded: list[Identifier] = field(default_factory=list)

    @property
    def tool(self) -> Tool:
        assert self.found is not None, "Only checks after `known` may ask for the tool."
        return self.found

    def block(self, check: str, error: ToolError) -> None:
        self.failed, self.error = check, error


Check = Callable[[Verdict, GateContext], None]


def known(call: Verdict, context: GateContext) -> None:
    call.found = context.catalog.tools.get(call.name)
    if call.found is None:
        raise ToolError(Code.UNKNOWN_TOOL, f"There is no tool called {call.name[:80]!r}.")


def allowed(call: Verdict, context: GateContext) -> None:
    if call.name not in context.catalog.allowed(context.role):
        call.found = None  # Not even its label is for this user to see.
        raise ToolError(Code.PERMISSION_DENIED, f"This user may not use {call.name}.")


def switched_on(call: Verdict, context: GateContext) -> None:
    if not call.tool.enabled:
        raise ToolError(Code.UNAVAILABLE, f"{call.name} is switched off.", retryable=False)


def parses(call: Verdict, context: GateContext) -> None:
    call.arguments = parse_arguments(call.arguments_text)


def fits_schema(call: Verdict, context: GateContext) -> None:
    for validator in call.tool.validators:
        if problems := find_problems(validator, call.arguments or {}):
            raise ToolError(Code.INVALID_ARGUMENTS, "; ".join(problems))


def has_provenance(call: Verdict, context: GateContext) -> None:
    identifiers = {
        identifier.path: identifier
        for schema in call.tool.schemas
        for identifier in find_identifiers(call.arguments or {}, schema)
    }
    for path, identifier in identifiers.items():
        if identifier.from_schema:
            call.origins[format_path(path)] = "schema"
        elif source := find_source(identifier.value, context.sources):
            call.origins[format_path(path)] = f"{source.kind}:{source.reference}"
        else:
            call.ungrounded.append(identifier)
    if call.ungrounded:
        places = ", ".join(format_path(identifier.path) for identifier in call.ungrounded[:10])
        raise ToolError(
            Code.UNGROUNDED_IDENTIFIER,
            f"The value of {places} was neither given by the customer nor returned by a tool.",
        )


CHECKS: Sequence[Check] = (known, allowed, switched_on, parses, fits_schema, has_provenance)
# What can change while a card waits is checked again by the worker.
RECHECKS: Sequence[Check] = (known, allowed, switched_on, parses, fits_schema)


def judge(
    name: str, arguments_text: str, context: GateContext, checks: Sequence[Check] = CHECKS
) -> Verdict:
    verdict = Verdict(name, arguments_text)
    for check in checks:
        try:
            check(verdict, context)
        except ToolError as error:
            verdict.block(check.__name__, error)
            break
        verdict.passed.append(check.__name__)
    return verdict
