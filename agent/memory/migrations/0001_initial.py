import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("conversations", "0002_focus_entities_and_handoffs"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Memory",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[("fact", "Fact"), ("inference", "Inference")], max_length=16
                    ),
                ),
                (
                    "topic",
                    models.CharField(
                        choices=[("preference", "Preference"), ("summary", "Earlier conversation")],
                        max_length=16,
                    ),
                ),
                (
                    "text",
                    models.TextField(
                        help_text="Empty for a deleted summary, which must not be made again."
                    ),
                ),
                (
                    "message_id",
                    models.UUIDField(help_text="Where the customer said it.", null=True),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(db_index=True)),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to="conversations.conversation",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memories",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["owner", "created_at"], name="memory_of_owner")],
            },
        ),
    ]
