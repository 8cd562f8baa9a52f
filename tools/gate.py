"""The gate: an ordered list of checks that every call passes before it may run.

It is a function of the catalog, the call and a context, so a replay needs no database.
"""

from collections.abc import Sequence

from tools import checks, code_checks, guards
from tools.errors import ToolError
from tools.verdict import Check, GateContext, Verdict

__all__ = ["CHECKS", "CODE_RECHECKS", "RECHECKS", "GateContext", "Verdict", "judge"]

_CATALOG: Sequence[Check] = (
    checks.known,
    checks.allowed,
    checks.switched_on,
    checks.breaker_closed,
    checks.parses,
    checks.fits_schema,
)
_CODE: Sequence[Check] = (
    code_checks.hooks_allow,
    code_checks.validators_allow,
    code_checks.workflow_allows,
)
CHECKS = (
    *_CATALOG,
    checks.has_provenance,
    *_CODE,
    guards.in_order,
    guards.level_rules,
    checks.not_repeated,
    checks.not_unsettled,
)
# What can change while a call waits is checked again by the worker: these when it claims any call,
RECHECKS = (*_CATALOG, guards.level_rules)
# and these, under the call's lock and deadline, when it has waited on a card.
CODE_RECHECKS = (checks.known, checks.parses, *_CODE)


def judge(
    name: str, arguments_text: str, context: GateContext, in_order: Sequence[Check] = CHECKS
) -> Verdict:
    verdict = Verdict(name, arguments_text)
    for check in in_order:
        try:
            check(verdict, context)
        except ToolError as error:
            verdict.failed, verdict.error = check.__name__, error
            break
        verdict.passed.append(check.__name__)
    return verdict
