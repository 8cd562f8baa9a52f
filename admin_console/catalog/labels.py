"""What the console calls the catalog's fields and values, in forms and diffs alike."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from tools.specs import Audience, Identity, Kind, Permission

FIELDS: dict[str, Any] = {
    "name": _("Name"),
    "shown_as": _("Name for the model"),
    "title": _("Title"),
    "description": _("Description"),
    "examples": _("Example requests"),
    "model_examples": _("Examples written by a model"),
    "parameters": _("Parameters"),
    "permission": _("Permission level"),
    "writes": _("It changes something"),
    "idempotent": _("Repeating a call is harmless"),
    "timeout": _("Timeout in seconds"),
    "retries": _("Retries"),
    "cache_seconds": _("Reuse a result for (seconds)"),
    "label": _("Status line"),
    "effect": _("What will happen"),
    "receipt": _("Receipt"),
    "editable": _("The customer may change"),
    "ungrounded": _("An identifier with no source"),
    "vouches": _("Its results are a source of identifiers"),
    "inject": _("Arguments that the server supplies"),
    "injected": _("Arguments that the code supplies"),
    "lock": _("Lock key"),
    "raises": _("Rules that raise the level"),
    "follows": _("Must follow"),
    "companions": _("Offered together with"),
    "alternatives": _("If it fails, suggest"),
    "result_chars": _("Result budget in characters"),
    "result_fields": _("Fields to keep first"),
    "mask": _("Masked fields"),
    "summarize": _("Have the model summarise long prose"),
    "connector": _("Connection"),
    "imported_as": _("Name in its file"),
    "enabled": _("Switched on"),
    "instructions": _("Instructions"),
    "tools": _("Tools"),
    "max_rounds": _("Round limit"),
    "audience": _("Audience"),
    "facts": _("Business facts"),
}
KINDS = {Kind.TOOL: _("Tool"), Kind.SCENE: _("Scene"), Kind.ASSISTANT: _("Assistant")}
LEVELS = {
    Permission.READONLY: _("Runs at once"),
    Permission.USER_CONFIRM: _("Customer confirms"),
    Permission.ADMIN: _("Customer confirms, then staff approve"),
}
AUDIENCES = {
    Audience.ANYONE: _("Anyone, including visitors"),
    Audience.CUSTOMER: _("Anyone who has signed in"),
    Audience.STAFF: _("All staff"),
    Audience.OPERATOR: _("Operators and admins"),
    Audience.APPROVER: _("Approvers and admins"),
    Audience.ADMIN: _("Admins"),
}
IDENTITIES = {
    Identity.USER_ID: _("The user's number in Handrail"),
    Identity.USERNAME: _("The user's username"),
    Identity.EMAIL: _("The user's e-mail address"),
    Identity.EXTERNAL_ID: _("The user's ID in your system"),
    Identity.CONVERSATION: _("The conversation's ID"),
}
COMPARISONS = {
    ">": _("is above"),
    ">=": _("is at least"),
    "<": _("is below"),
    "<=": _("is at most"),
    "=": _("is"),
    "!=": _("is not"),
    "given": _("is given"),
}
UNGROUNDED = {"block": _("Block the call"), "confirm": _("Ask the customer to check it")}
VALUES: dict[str, dict[Any, Any]] = {
    "permission": LEVELS,
    "audience": AUDIENCES,
    "ungrounded": UNGROUNDED,
    "inject": IDENTITIES,
}
ACTIONS = {
    "catalog.published": _("Published"),
    "catalog.deployed": _("Deployed from code"),
    "catalog.imported": _("Imported"),
    "catalog.rolled_back": _("Rolled back"),
    "catalog.reviewed": _("Checked after a deploy"),
    "catalog.examples_erased": _("An erased customer's examples were removed"),
    "tool.enabled": _("Switched on"),
    "tool.disabled": _("Switched off"),
}


def place_label(place: str) -> str:
    """`parameters.properties.amount.maximum` becomes "Parameters / amount / maximum"."""
    first, *rest = place.split(".")
    return " / ".join([str(FIELDS.get(first, first)), *(s for s in rest if s != "properties")])
