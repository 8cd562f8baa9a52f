import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import storage.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("conversations", "0002_focus_entities_and_handoffs"),
    ]

    operations = [
        migrations.CreateModel(
            name="Miss",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("turn_id", models.UUIDField(null=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("unoffered", "Unoffered"),
                            ("searched", "Searched"),
                            ("clarified", "Clarified"),
                        ],
                        max_length=16,
                    ),
                ),
                ("text", models.TextField(help_text="The start of the customer's message.")),
                (
                    "scene",
                    models.CharField(
                        blank=True, help_text="The router's best guess.", max_length=64
                    ),
                ),
                ("offered", storage.fields.JSONText(default=list)),
                ("tool", models.CharField(blank=True, max_length=64)),
                ("chosen", models.CharField(blank=True, max_length=64)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="misses",
                        to="conversations.conversation",
                    ),
                ),
            ],
        ),
    ]
