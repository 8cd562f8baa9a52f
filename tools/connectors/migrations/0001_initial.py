import django.utils.timezone
from django.db import migrations, models

import storage.fields
import storage.secrets


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Baseline",
            fields=[
                ("digest", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("fields", storage.fields.JSONText()),
            ],
        ),
        migrations.CreateModel(
            name="Connection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=40, unique=True)),
                (
                    "protocol",
                    models.CharField(
                        choices=[
                            ("http", "HTTP API"),
                            ("mcp", "MCP server"),
                            ("stdio", "MCP server on stdio"),
                        ],
                        default="http",
                        max_length=8,
                    ),
                ),
                ("url", models.TextField(blank=True)),
                (
                    "moved_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When `url` last changed."
                    ),
                ),
                (
                    "auth",
                    models.CharField(
                        choices=[
                            ("none", "None"),
                            ("bearer", "Bearer token"),
                            ("header", "API key in a header"),
                            ("query", "API key in the query"),
                            ("basic", "User name and password"),
                        ],
                        default="none",
                        max_length=8,
                    ),
                ),
                (
                    "auth_name",
                    models.CharField(
                        blank=True, help_text="Of the header or user.", max_length=200
                    ),
                ),
                ("secret", storage.secrets.SecretText(blank=True)),
                (
                    "headers",
                    storage.secrets.SecretText(
                        blank=True, help_text="More of them, as lines of `Name: value`."
                    ),
                ),
                ("assertion_secret", storage.secrets.SecretText(blank=True)),
                (
                    "assertion_header",
                    models.CharField(default="Handrail-Assertion", max_length=200),
                ),
                ("subject", models.CharField(default="user.external_id", max_length=32)),
                ("checked_at", models.DateTimeField(null=True)),
                ("listing_digest", models.CharField(blank=True, max_length=64)),
                ("fault", models.TextField(blank=True)),
            ],
        ),
    ]
