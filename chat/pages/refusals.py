"""Showing a service's refusal in the form that led to it, so that what was typed is kept."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm, ValidationError

from accounts.errors import Refusal


@contextmanager
def refusals_in(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        show_refusal(form, refusal)


def show_refusal(form: BaseForm, refusal: Refusal) -> None:
    """Beside the control that each sentence is about, where there is one."""
    for name, sentences in refusal.by_field().items():
        form.add_error(name if name in form.fields else None, ValidationError([*sentences]))
    vars(form)["refused_with"] = refusal.status


def status_of(form: BaseForm) -> int:
    return getattr(form, "refused_with", 400 if form.errors else 200)
