from django import forms

from accounts.errors import Refusal
from tools.editing.errors import Unfit


def show_on(form: forms.Form, refusal: Refusal) -> None:
    """Beside the control that each problem is about, where there is one."""
    if not isinstance(refusal, Unfit):
        form.add_error(None, refusal.message)
        return
    for name, sentences in refusal.problems.items():
        for sentence in sentences:
            is_shown = name in form.fields and not form.fields[name].disabled
            form.add_error(name if is_shown else None, sentence)
