import datetime

import django.db.models.deletion
from django.db import migrations, models

import storage.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tools", "0003_searchable_calls"),
    ]

    operations = [
        migrations.CreateModel(
            name="OpenCall",
            fields=[
                (
                    "call",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="tools.toolcall",
                    ),
                ),
                ("created_at", models.DateTimeField(db_index=True)),
                ("state", models.CharField(max_length=16)),
                ("attempts", models.PositiveSmallIntegerField()),
                ("ms", models.FloatField()),
                ("counts", storage.fields.JSONText()),
                ("times", storage.fields.JSONText()),
            ],
        ),
        migrations.CreateModel(
            name="RollupState",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "counted_until",
                    models.DateTimeField(
                        default=datetime.datetime(2000, 1, 1, 0, 0, tzinfo=datetime.UTC),
                        help_text="Later rows are read live.",
                    ),
                ),
                ("generation", models.PositiveBigIntegerField(default=0)),
                (
                    "layout",
                    models.CharField(
                        help_text="If this changes, counting starts again.", max_length=100
                    ),
                ),
                (
                    "count_at",
                    models.DateTimeField(
                        default=datetime.datetime(2000, 1, 1, 0, 0, tzinfo=datetime.UTC)
                    ),
                ),
                (
                    "verify_at",
                    models.DateTimeField(
                        default=datetime.datetime(2000, 1, 1, 0, 0, tzinfo=datetime.UTC)
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rollup",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("days", models.PositiveSmallIntegerField(help_text="0 for an hour.")),
                ("start", models.DateTimeField()),
                ("tool", models.TextField(help_text="Null for the whole site.", null=True)),
                ("version", models.PositiveIntegerField()),
                ("counts", storage.fields.JSONText()),
                (
                    "times",
                    storage.fields.JSONText(
                        help_text="A histogram, as pairs of a bin and its count."
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["days", "start"], name="rollup_block"),
                    models.Index(fields=["tool", "days", "start"], name="rollup_tool"),
                ],
            },
        ),
    ]
