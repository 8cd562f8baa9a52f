"""The links that staff and console pages share."""

from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from accounts.roles import Role
from admin_console.counts import queue_counts
from tools.models import Draft


@dataclass(frozen=True)
class Link:
    name: str
    icon: str
    label: Any
    counter: str = ""


_INBOX = Link("staff:inbox", "inbox", _("Inbox"), "waiting")
_OWN_CHAT = Link("home", "chat", _("Your own chat"))
_QUEUES = [
    Link("staff:approvals", "check", _("Approvals"), "approvals"),
    Link("staff:unknown", "alert", _("Unknown outcomes"), "unknown"),
]
_SETTINGS = _("Settings")
_CONSOLE = {
    _("Observe"): [
        Link("dashboard:overview", "chart", _("Dashboard")),
        Link("traces:list", "trace", _("Traces")),
        Link("dashboard:readiness", "shield", _("Readiness")),
    ],
    _("Catalog"): [
        Link("catalog:tools", "tool", _("Tools")),
        Link("catalog:scenes", "layers", _("Scenes")),
        Link("catalog:assistant", "spark", _("Assistant")),
        Link("connectors:list", "plug", _("Connectors")),
        Link("routing:playground", "route", _("Routing")),
        Link("evals:cases", "flask", _("Evals")),
        Link("catalog:review", "upload", _("Review and publish"), "drafts"),
        Link("catalog:versions", "history", _("Versions")),
    ],
    _SETTINGS: [
        Link("people:users", "people", _("People")),
        Link("people:model", "chip", _("Model")),
        Link("integrations:widget", "window", _("Widget")),
        Link("people:tokens", "key", _("API tokens")),
        Link("people:privacy", "lock", _("Privacy")),
        Link("staff:audit", "list", _("Audit log")),
    ],
}

Group = tuple[Any, bool, list[tuple[Link, str, int]]]
"""A heading, whether it starts open, and each link with its address and its count."""


def sidebar_for(user: User, section: str) -> tuple[list[Group], dict[str, int]]:
    counts = queue_counts(user)
    groups: dict[Any, list[Link]] = {"": [_INBOX, *_QUEUES * user.is_approver, _OWN_CHAT]}
    if user.role == Role.ADMIN:
        groups |= _CONSOLE
        counts["drafts"] = Draft.objects.count()
    return [
        (
            heading,
            heading != _SETTINGS or any(link.name == section for link in links),
            [(link, reverse(link.name), counts.get(link.counter, 0)) for link in links],
        )
        for heading, links in groups.items()
    ], counts
