import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import storage.fields


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Handoff",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("turn_id", models.UUIDField(null=True)),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("asked", "Asked for a person"),
                            ("retry_limit", "A tool kept failing"),
                            ("round_limit", "Out of steps"),
                            ("breaker_open", "A service is down"),
                            ("conversation_tokens", "Conversation too long"),
                            ("daily_tokens", "Daily limit reached"),
                            ("model_down", "The model is down"),
                            ("model_asked", "The assistant asked for help"),
                            ("taken_over", "Taken over"),
                            ("returned", "Returned to the queue"),
                            ("operator_left", "The operator left"),
                        ],
                        max_length=24,
                    ),
                ),
                (
                    "tool_name",
                    models.TextField(blank=True, help_text="The tool whose failures caused it."),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
            ],
        ),
        migrations.AddField(
            model_name="conversation",
            name="entities",
            field=storage.fields.JSONText(
                default=list, help_text="From the results before `history_from`."
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="focus",
            field=storage.fields.JSONText(
                default=dict, help_text="Its scenes, the tools on offer and what is recalled."
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("trace__isnull", False)),
                fields=["created_at"],
                name="message_traced",
            ),
        ),
        migrations.AddField(
            model_name="handoff",
            name="conversation",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="handoffs",
                to="conversations.conversation",
            ),
        ),
    ]
