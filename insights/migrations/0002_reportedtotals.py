from django.db import migrations, models

import storage.fields


class Migration(migrations.Migration):
    dependencies = [
        ("insights", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ReportedTotals",
            fields=[
                (
                    "subject",
                    models.TextField(
                        help_text="A tool's name, or empty for the site.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("totals", storage.fields.JSONText()),
            ],
        ),
    ]
