"""Writes whose outcome is not known: blocking their repeats, and settling them."""

import hashlib
import json
import logging
import re
from functools import partial
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.errors import Conflict
from conversations.log import Log, apply
from storage import rows, threads
from tools import lifecycle
from tools.catalog import Tool
from tools.catalog_store import current_catalog
from tools.claims import context_of
from tools.endings import success
from tools.errors import Code, ToolError
from tools.identifiers import find_identifiers
from tools.models import CallState, ToolCall
from tools.outcomes import succeed
from tools.provenance import fold
from tools.registry import registry
from tools.results import to_json
from tools.running import Job
from tools.supervisor import Run, supervisor

logger = logging.getLogger(__name__)

_NAMES = re.compile(r"(?:^|_)(?:number|no|ref|reference|sku)$|[a-z](?:Number|Ref|Reference)$")
_FREE_TEXT = re.compile(
    "comment|description|detail|explanation|memo|message|note|reason|remark|summary|text|why",
    re.IGNORECASE,
)


def action_of(user_id: int, tool: Tool, arguments: dict[str, Any]) -> str:
    """What makes two writes the same action: the customer, the tool, and what it acts on.

    That is its identifiers, so a changed amount does not make it another. Without any, it is the
    arguments apart from free text, so a reworded reason does not either.
    """
    arguments = tool.without_defaults(arguments)
    values = [found.value for found in find_identifiers(arguments, tool.schemas[-1])]
    values += [str(value) for name, value in arguments.items() if value and _NAMES.search(name)]
    # "#1042", "1042" and "ORD-1042" are one order to most shops.
    subjects = {re.sub(r"^\W*(?:[a-z]{1,5}\W*(?=\d{4}))?", "", fold(value)) for value in values}
    rest = {name: value for name, value in arguments.items() if not _FREE_TEXT.search(name)}
    text = json.dumps([user_id, tool.name, sorted(subjects) or _plain(rest)], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def is_unsettled(action: str) -> bool:
    return rows.exists(ToolCall, action=action, state=CallState.UNKNOWN).result()


def settle(log: Log, call: ToolCall, *, succeeded: bool, **changes: Any) -> None:
    """Take a person's word for what happened."""
    if call.state != CallState.UNKNOWN:
        raise Conflict("already_settled", _("This outcome is no longer unknown."))
    if succeeded:
        result = "A member of staff checked, and it was done."
        changes |= {"result": result, "error": None, "doubts": []}
    else:
        error = ToolError(Code.CONFLICT, "A member of staff checked, and it was not done.")
        changes["error"] = error.as_json()
    lifecycle.move(log, call, CallState.SUCCEEDED if succeeded else CallState.FAILED, **changes)


def start_reconciling(call: ToolCall) -> None:
    """Ask the tool's own `reconcile` function, if it has one. The sweep will ask again later."""
    code, tool = registry.tools.get(call.tool_name), current_catalog().tools.get(call.tool_name)
    if not (code and code.reconcile and tool and tool.enabled):
        return
    # Its places are its own, since the tool's may all be taken by the calls that hung.
    name = f"{tool.name}.reconcile"
    try:
        if not supervisor.take_place(name, call.id):
            return
    except ToolError:
        return
    ask = partial(code.ask, code.reconcile, context_of(call), call.arguments)
    # Judged before asking: a write that is still on its way cannot be declared not done.
    has_ended = call.alive_until is None or call.alive_until < timezone.now()

    def end(job: Job) -> None:
        supervisor.free_place(name)
        _take_answer(job, call, tool, has_ended=has_ended)

    supervisor.start(Run(name, tool.timeout, lambda: to_json(ask()), end))


def _take_answer(job: Job, read: ToolCall, tool: Tool, *, has_ended: bool) -> None:
    error = job.exception()
    not_done = isinstance(error, ToolError) and error.code == Code.NOT_FOUND
    if error and not not_done:
        logger.warning("Call %s could not be reconciled: %r", read.id, error)
        return
    if not has_ended if not_done else job.result() in (None, False):
        return
    outcome = None if not_done else success(job.result(), read, tool, context_of(read))

    def record(log: Log) -> None:
        call = log.refresh(read)
        if call.state != CallState.UNKNOWN:
            return
        if outcome:
            succeed(log, call, outcome)
        else:
            reason = ToolError(Code.CONFLICT, "It was checked, and it was not done.")
            lifecycle.move(log, call, CallState.FAILED, error=reason.as_json())

    threads.wait_for_database(apply, read.conversation, record)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return " ".join(fold(value).split()) if isinstance(value, str) else value
