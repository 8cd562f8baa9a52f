"""The work that the demo's staff find waiting on its first start."""

from django.db import transaction
from django.utils.translation import gettext as _

from accounts.errors import Refusal
from accounts.models import OutgoingNotice, User
from conversations.models import Reason
from demo.models import OrderStatus
from demo.samples import orders_of
from demo.seed import NEIGHBOUR, sample_users
from demo.staff_script import Script
from tools.errors import Code, ToolError


@transaction.atomic
def ensure_staff_work() -> None:
    """All of it or, with a `Refusal`, none: a site's own rules may block a sample's call."""
    neighbour = sample_users().select_for_update().filter(username=NEIGHBOUR).first()
    if neighbour is None or neighbour.conversations.exists():
        return
    for play in (_failing_tool, _request_for_person, _pending_approval, _unknown_outcome):
        play(neighbour)
    # Nobody should be paged about a sample. No sender can have seen these before the commit.
    samples = {str(pk) for pk in neighbour.conversations.values_list("pk", flat=True)}
    for notice in OutgoingNotice.objects.filter(attempts=0):
        if notice.data.get("conversation") in samples:
            notice.delete()


def _failing_tool(customer: User) -> None:
    order = _order(customer, OrderStatus.SHIPPED)
    script = Script(customer, scene="orders", title=_("Sample: a parcel that cannot be tracked"))
    script.customer_says(_("Where is my order %(order)s?") % {"order": order})
    error = ToolError(Code.UNAVAILABLE, "The carrier's tracking service is not answering.")
    for apology in (_("The carrier is not answering."), _("It is still not answering."), ""):
        script.tool_fails(script.assistant_calls("track_shipment", order_id=order), error)
        if apology:
            script.assistant_says(apology)
            script.customer_says(_("Please try again."))
    script.assistant_gives_up(Reason.RETRIES)


def _request_for_person(customer: User) -> None:
    script = Script(customer, scene="products", title=_("Sample: a question about a large order"))
    script.customer_says(_("Is there a discount on 40 ceramic mugs for our office?"))
    script.assistant_says(_("I can order them at the list price, but I cannot give a discount."))
    # Not translated, as the handoff depends on these words being recognised.
    script.customer_says("Can I talk to a person, please?")


def _pending_approval(customer: User) -> None:
    order = _order(customer, OrderStatus.DELIVERED)
    script = Script(customer, scene="returns", title=_("Sample: compensation for a chipped mug"))
    script.customer_says(
        _("A mug in order %(order)s arrived chipped. Can I have $14 back?") % {"order": order}
    )
    reason = _("A mug arrived chipped")
    call = script.assistant_calls("claim_compensation", order_id=order, amount=14, reason=reason)
    script.customer_confirms(call)
    script.assistant_says(_("That is waiting for a member of staff to approve it."))


def _unknown_outcome(customer: User) -> None:
    order = _order(customer, OrderStatus.PROCESSING)
    script = Script(customer, scene="orders", title=_("Sample: a new address that timed out"))
    change = {"order_id": order, "address": "2 Sample Street, Exampleton"}
    script.customer_says(_("Please send order %(order_id)s to %(address)s") % change)
    # This tool has no `reconcile`, which would settle the outcome before staff could.
    script.customer_confirms(call := script.assistant_calls("change_order_address", **change))
    error = ToolError(Code.TIMEOUT, "The warehouse did not answer in time.")
    script.tool_fails(call, error, in_doubt=True)
    script.assistant_says(_("Our team will check whether the address was changed."))


def _order(customer: User, status: OrderStatus) -> str:
    order = orders_of(customer).filter(status=status).first()
    if order is None:
        raise Refusal("no_sample_order", f"{customer.username} has no {status} order.")
    return order.number
