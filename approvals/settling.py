from uuid import UUID

from django.utils.translation import gettext as _

from accounts.errors import Forbidden, NotFound
from accounts.models import User
from conversations.log import locked
from tools import unknowns
from tools.models import ToolCall


def settle_call(*, call_id: UUID, actor: User, succeeded: bool) -> ToolCall:
    """An approver, having checked, says whether a write with an unknown outcome was done."""
    if not actor.is_approver:
        raise Forbidden("approvers_only", _("Only an approver can do this."))
    found = ToolCall.objects.filter(pk=call_id).first()
    if found is None:
        raise NotFound("not_found", _("There is no such call."))
    with locked(found.conversation_id) as log:
        if log.conversation.owner_id == actor.pk:
            raise Forbidden("own_request", _("Someone else must decide your own request."))
        [call] = log.select(ToolCall, id=call_id)
        unknowns.settle(log, call, succeeded=succeeded)
    return call
