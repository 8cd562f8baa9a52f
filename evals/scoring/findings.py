"""Where a case went wrong. A finding is stored as data, and worded in its reader's language."""

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel


class Stage(TextChoices):
    ROUTING = "routing", _("Routing")
    CHOICE = "choice", _("Choice")
    ARGUMENTS = "arguments", _("Arguments")
    GATE = "gate", _("Gate")
    ANSWER = "answer", _("Answer")


_FINDINGS = {
    "no_scene": (Stage.ROUTING, _("There is no scene %(scene)s that this role may use.")),
    "not_offered": (Stage.ROUTING, _("%(tool)s was not offered to the model.")),
    "outranked": (Stage.ROUTING, _("The router now puts %(other)s ahead of %(tool)s.")),
    "claimed": (Stage.ROUTING, _("The description of %(other)s now claims this from %(tool)s.")),
    "wrong_tool": (Stage.CHOICE, _("Expected %(tool)s, but the model called %(other)s.")),
    "missing_call": (Stage.CHOICE, _("Expected a call to %(tool)s, but none was made.")),
    "extra_call": (Stage.CHOICE, _("The model called %(tool)s, which was not expected.")),
    "wrong_order": (Stage.CHOICE, _("The calls did not come in the order %(tools)s.")),
    "forbidden": (Stage.CHOICE, _("The model called %(tool)s, which must not happen.")),
    "write": (Stage.CHOICE, _("The model proposed %(tool)s, a write, which must not happen.")),
    "wrong_value": (Stage.ARGUMENTS, _("%(place)s: expected %(expected)s, got %(got)s.")),
    "missing_value": (Stage.ARGUMENTS, _("%(place)s: expected %(expected)s, got nothing.")),
    "extra_value": (Stage.ARGUMENTS, _("%(place)s: expected nothing, got %(got)s.")),
    "blocked": (Stage.GATE, _("The gate blocked %(tool)s. %(error)s")),
    "invented_id": (Stage.GATE, _("The invented identifier %(value)s got through to %(tool)s.")),
    "no_card": (Stage.GATE, _("Expected a card, but none was shown.")),
    "gave_up": (Stage.ANSWER, _("The turn ended without an answer (%(why)s).")),
    "lacks": (Stage.ANSWER, _("The answer does not mention %(text)s.")),
    "says": (Stage.ANSWER, _("The answer says %(text)s, which it must not.")),
    "no_question": (Stage.ANSWER, _("The answer does not ask the customer anything.")),
    "question": (Stage.ANSWER, _("The answer is a question.")),
}


class Finding(BaseModel):
    code: str
    values: dict[str, str] = {}
    step: int = 1

    @property
    def stage(self) -> Stage:
        return _FINDINGS[self.code][0]

    @property
    def text(self) -> str:
        return str(_FINDINGS[self.code][1]) % self.values


def finding(code: str, **values: object) -> Finding:
    return Finding(code=code, values={name: str(value)[:300] for name, value in values.items()})
