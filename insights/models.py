"""What is worked out from the calls, messages and handoffs, and kept to save time."""

from datetime import UTC, datetime

from django.db import models

from storage.fields import JSONText
from tools.models import ToolCall

BEGINNING = datetime(2000, 1, 1, tzinfo=UTC)


class RollupState(models.Model):
    """One row."""

    counted_until = models.DateTimeField(default=BEGINNING, help_text="Later rows are read live.")
    # Rises with every write, so that neither a reader nor a second writer mixes two states.
    generation = models.PositiveBigIntegerField(default=0)
    layout = models.CharField(max_length=100, help_text="If this changes, counting starts again.")
    count_at = models.DateTimeField(default=BEGINNING)
    verify_at = models.DateTimeField(default=BEGINNING)


class Rollup(models.Model):
    """What happened in an hour, or in a block of days, to one version of a tool or to all."""

    id = models.BigAutoField(primary_key=True)
    days = models.PositiveSmallIntegerField(help_text="0 for an hour.")
    start = models.DateTimeField()
    tool = models.TextField(null=True, help_text="Null for the whole site.")  # noqa: DJ001
    version = models.PositiveIntegerField()
    counts = JSONText()
    times = JSONText(help_text="A histogram, as pairs of a bin and its count.")

    class Meta:
        indexes = [
            models.Index(fields=["days", "start"], name="rollup_block"),
            models.Index(fields=["tool", "days", "start"], name="rollup_tool"),
        ]


class OpenCall(models.Model):
    """A call that could still change when it was counted, and what it was counted as."""

    call = models.OneToOneField(
        ToolCall, models.DO_NOTHING, primary_key=True, related_name="+", db_constraint=False
    )
    created_at = models.DateTimeField(db_index=True)
    state = models.CharField(max_length=16)
    attempts = models.PositiveSmallIntegerField()
    ms = models.FloatField()
    counts = JSONText()
    times = JSONText()


class ReportedTotals(models.Model):
    """What /metrics last counted, and how much had been deleted by then."""

    subject = models.TextField(primary_key=True, help_text="A tool's name, or empty for the site.")
    totals = JSONText()
