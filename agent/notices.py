"""What the customer is told when the model cannot answer."""

from django.utils.translation import gettext as _

from agent.limits import Limit
from agent.model.transcript import Fault


def fault_notice(fault: Fault) -> str:
    if fault is Fault.TOO_LONG:
        return _("That is too much text for the assistant's model. Please send a shorter message.")
    if fault is Fault.FILTERED:
        return _("The model's provider would not answer that. Please put it another way.")
    causes = {
        Fault.NOT_SET: _("The assistant has no model to answer with yet."),
        Fault.KEY_REFUSED: _("The assistant cannot answer: its model's API key was refused."),
        Fault.REQUEST_REFUSED: _("The assistant cannot answer: its model refused the request."),
        Fault.BUSY: _("The assistant's model is too busy to answer."),
        Fault.DOWN: _("The assistant's model is not responding."),
        Fault.TOO_SLOW: _("The assistant's model took too long to answer."),
    }
    return with_reassurance(causes[fault])


def limit_notice(limit: Limit) -> str:
    return {
        Limit.RETRIES: _("The assistant tried several times and could not do this, so it stopped."),
        Limit.ROUNDS: _(
            "The assistant has reached its limit of steps for one message. "
            "What it has done so far is kept: write “continue” and it will go on."
        ),
        Limit.CONVERSATION_TOKENS: _(
            "This conversation has reached its length limit. Please start a new one."
        ),
        Limit.DAILY_TOKENS: _(
            "The assistant has reached its limit for today. Please try tomorrow."
        ),
    }[limit]


def with_reassurance(cause: str) -> str:
    return _("%(cause)s Your message is saved; please try again later.") % {"cause": cause}
