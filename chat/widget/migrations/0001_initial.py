import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import chat.widget.models
import storage.fields
import storage.secrets


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.CharField(blank=True, max_length=200)),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField(db_index=True)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sessions",
                        to="widget.member",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        default=chat.widget.models.new_key,
                        help_text="Public.",
                        max_length=32,
                        unique=True,
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                (
                    "slug",
                    models.CharField(
                        help_text="Begins its users' names.", max_length=24, unique=True
                    ),
                ),
                ("origins", storage.fields.JSONText(default=list)),
                ("enabled", models.BooleanField(default=True)),
                ("allows_visitors", models.BooleanField(default=False)),
                ("plain_ids", models.BooleanField(default=False)),
                ("secret", storage.secrets.SecretText()),
                ("former_secret", storage.secrets.SecretText(blank=True)),
                ("former_secret_until", models.DateTimeField(null=True)),
                ("accent", models.CharField(default="#4f52d9", max_length=7)),
                (
                    "scheme",
                    models.CharField(
                        choices=[
                            ("auto", "Follow the device"),
                            ("light", "Light"),
                            ("dark", "Dark"),
                        ],
                        default="auto",
                        max_length=8,
                    ),
                ),
                (
                    "position",
                    models.CharField(
                        choices=[("right", "Bottom right"), ("left", "Bottom left")],
                        default="right",
                        max_length=8,
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        blank=True, help_text="Empty for the browser's.", max_length=16
                    ),
                ),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "ordering": ("name", "pk"),
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("plain_ids", True)),
                        fields=("plain_ids",),
                        name="widget_plain_ids",
                    )
                ],
            },
        ),
        migrations.AddField(
            model_name="member",
            name="site",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="members",
                to="widget.site",
            ),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(
                condition=models.Q(("subject", ""), _negated=True),
                fields=("site", "subject"),
                name="widget_subject",
            ),
        ),
    ]
