"""Showing a service's refusal in the form that led to it, so that what was typed is kept."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm

from accounts.errors import Refusal


@contextmanager
def refusals_in(form: BaseForm) -> Iterator[None]:
    """A refusal whose code is a field's name is shown at that field."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(refusal.code if refusal.code in form.fields else None, refusal.message)
        vars(form)["refused_with"] = refusal.status


def status_of(form: BaseForm) -> int:
    return getattr(form, "refused_with", 400 if form.errors else 200)
