"""A tool that is described badly on purpose, for the tour to mend in the console."""

from typing import Annotated

from django.utils.translation import gettext_noop as _
from pydantic import Field

from tools import ToolContext, ToolError, scene, tool

BALANCES = {"GIFT-7310": "$25.00", "GIFT-5582": "$8.50"}

scene(
    "vouchers",
    title=_("Gift vouchers"),
    description=_("See what is left on a gift voucher."),
    instructions="You help with gift vouchers.",
    examples=[_("How much is left on my gift voucher?"), _("Is my gift card still valid?")],
)


@tool(permission="readonly", scene="vouchers", label=_("Looking up your voucher"))
def get_voucher(
    ctx: ToolContext, voucher_id: Annotated[str, Field(title=_("Voucher code"), max_length=20)]
) -> dict[str, str]:
    """Gift voucher lookup. Always try a code first, e.g. GIFT-1234."""
    code = voucher_id.strip().upper()
    if code not in BALANCES:
        raise ToolError("NOT_FOUND", f"There is no gift voucher {voucher_id}.")
    return {"voucher_id": code, "left": BALANCES[code]}
