import uuid
from typing import Any

import django.utils.timezone
from django.db import migrations, models

import storage.fields


def move_entries(apps: Any, schema_editor: Any) -> None:
    """The catalog as it stands becomes the first version that can be read back."""
    state = apps.get_model("tools", "CatalogState").objects.first()
    if state is None:
        return
    values = [
        {"kind": kind, "version": state.version, **row}
        for kind, table in (("tool", "ToolEntry"), ("scene", "SceneEntry"))
        for row in apps.get_model("tools", table).objects.values()
    ]
    for name in ("CatalogEntry", "Revision"):
        table = apps.get_model("tools", name)
        table.objects.bulk_create(table(**fields) for fields in values)
    apps.get_model("tools", "CatalogVersion").objects.create(
        number=state.version, action="catalog.deployed"
    )


class Migration(migrations.Migration):
    dependencies = [
        ("tools", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="CatalogEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=16)),
                ("name", models.CharField(max_length=64)),
                ("position", models.PositiveIntegerField()),
                (
                    "version",
                    models.PositiveIntegerField(
                        help_text="The catalog version that last changed it."
                    ),
                ),
                (
                    "declared",
                    storage.fields.JSONText(
                        help_text="As the code declares it, if it does.", null=True
                    ),
                ),
                (
                    "edited",
                    storage.fields.JSONText(
                        default=dict, help_text="The fields that people have set."
                    ),
                ),
                ("enabled", models.BooleanField(default=True)),
                (
                    "stale",
                    storage.fields.JSONText(
                        default=list, help_text="What a deploy changed underneath the edits."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CatalogVersion",
            fields=[
                ("number", models.PositiveIntegerField(primary_key=True, serialize=False)),
                ("action", models.CharField(max_length=64)),
                (
                    "author",
                    models.CharField(
                        help_text="Empty for a deploy or the command line.", max_length=150
                    ),
                ),
                ("note", models.TextField(blank=True)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=16)),
                ("name", models.CharField(max_length=64)),
                ("fields", storage.fields.JSONText(default=dict)),
                ("removes", models.BooleanField(default=False)),
                ("switches_off", models.BooleanField(default=False)),
                ("authors", storage.fields.JSONText(default=list)),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=16)),
                ("name", models.CharField(max_length=64)),
                ("position", models.PositiveIntegerField()),
                (
                    "version",
                    models.PositiveIntegerField(
                        help_text="The catalog version that last changed it."
                    ),
                ),
                (
                    "declared",
                    storage.fields.JSONText(
                        help_text="As the code declares it, if it does.", null=True
                    ),
                ),
                (
                    "edited",
                    storage.fields.JSONText(
                        default=dict, help_text="The fields that people have set."
                    ),
                ),
                ("enabled", models.BooleanField(default=True)),
                (
                    "stale",
                    storage.fields.JSONText(
                        default=list, help_text="What a deploy changed underneath the edits."
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="catalogstate",
            name="stamp",
            field=models.UUIDField(default=uuid.uuid4),
        ),
        migrations.AddField(
            model_name="toolcall",
            name="choice_score",
            field=models.FloatField(help_text="The router's, not the model's.", null=True),
        ),
        migrations.AddField(
            model_name="toolcall",
            name="tool_version",
            field=models.PositiveIntegerField(help_text="The tool's latest change.", null=True),
        ),
        migrations.AddConstraint(
            model_name="catalogentry",
            constraint=models.UniqueConstraint(fields=("kind", "name"), name="entry_name"),
        ),
        migrations.AddConstraint(
            model_name="draft",
            constraint=models.UniqueConstraint(fields=("kind", "name"), name="draft_name"),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(fields=["version"], name="revision_of_version"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(
                fields=("kind", "name", "version"), name="revision_version"
            ),
        ),
        migrations.RunPython(move_entries),
        migrations.DeleteModel(name="SceneEntry"),
        migrations.DeleteModel(name="ToolEntry"),
    ]
