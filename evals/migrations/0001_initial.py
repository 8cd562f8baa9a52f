import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import storage.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("conversations", "0002_focus_entities_and_handoffs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="SharedResults",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("results", storage.fields.JSONText(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("cases", "Run"),
                            ("replay", "Replay"),
                            ("check", "Publish check"),
                            ("deploy", "After a change"),
                        ],
                        max_length=16,
                    ),
                ),
                ("started_by", models.CharField(blank=True, max_length=150)),
                ("version", models.PositiveIntegerField(help_text="Of the catalog.")),
                (
                    "drafts",
                    storage.fields.JSONText(
                        help_text="The entries that differed from that version.", null=True
                    ),
                ),
                (
                    "baseline",
                    models.PositiveIntegerField(
                        help_text="The version it is compared with.", null=True
                    ),
                ),
                (
                    "model",
                    models.CharField(
                        blank=True, help_text="Empty for routing alone.", max_length=200
                    ),
                ),
                ("repeats", models.PositiveSmallIntegerField(default=1)),
                ("subject", models.CharField(blank=True, db_index=True, max_length=32)),
                ("only", storage.fields.JSONText(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Finished"),
                            ("cancelled", "Cancelled"),
                            ("error", "Could not finish"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                (
                    "is_urgent",
                    models.BooleanField(default=False, help_text="Someone is waiting to publish."),
                ),
                ("attempt", models.PositiveSmallIntegerField(default=0)),
                ("alive_until", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["state"], name="run_state")],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state", "running")),
                        fields=("is_urgent",),
                        name="one_run_a_lane",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="StoredCase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=120, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("unit", "Unit"), ("flow", "Flow"), ("boundary", "Boundary")],
                        max_length=16,
                    ),
                ),
                ("spec", storage.fields.JSONText()),
                ("revision", models.CharField(help_text="A digest of `spec`.", max_length=32)),
                ("turn_id", models.UUIDField(null=True, unique=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "customer",
                    models.ForeignKey(
                        help_text="Whose words it was made from.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="eval_cases",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "played",
                    storage.fields.JSONText(
                        help_text="The case as it then was, without its results.", null=True
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("broken", "Broken"),
                            ("failed", "Failed"),
                            ("flaky", "Flaky"),
                            ("error", "Error"),
                            ("still_failing", "Failed before too"),
                            ("skipped", "Skipped"),
                            ("pending", "Waiting"),
                            ("passed", "Passed"),
                            ("unaffected", "Not affected"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("detail", storage.fields.JSONText(null=True)),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="eval_results",
                        to="conversations.conversation",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="evals.run",
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="evals.storedcase",
                    ),
                ),
            ],
        ),
    ]
