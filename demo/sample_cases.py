"""The shop's eval cases."""

from pathlib import Path

from evals.cases.files import read_file
from evals.cases.format import Suite
from evals.cases.store import import_suite
from evals.models import SharedResults

FILE = Path(__file__).with_name("cases.yaml")


def sample_suite() -> Suite:
    with FILE.open("rb") as file:
        return read_file(file, FILE.name)


def ensure_cases() -> None:
    """Once, so that what an admin then changes or deletes stays so."""
    if not SharedResults.objects.exists():
        import_suite(suite=sample_suite(), actor=None)
