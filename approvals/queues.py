"""What waits for an approver, oldest first."""

from django.db.models import QuerySet

from accounts.models import User
from accounts.permissions import require_approver
from tools.models import CallState, ToolCall


def waiting_calls(state: CallState, actor: User) -> QuerySet[ToolCall]:
    """`state` is `awaiting_staff` or `unknown`."""
    require_approver(actor)
    people = ("conversation__owner", "decided_by", "approved_by", "proposed_by")
    return ToolCall.objects.filter(state=state).select_related(*people).order_by("created_at")
