from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_audit_is_append_only"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="external_id",
            field=models.CharField(
                blank=True,
                help_text="Who this is on the site that vouches for them.",
                max_length=255,
            ),
        ),
        migrations.AlterField(
            model_name="user",
            name="role",
            field=models.CharField(
                choices=[
                    ("visitor", "Visitor"),
                    ("customer", "Customer"),
                    ("operator", "Operator"),
                    ("approver", "Approver"),
                    ("admin", "Admin"),
                ],
                default="customer",
                max_length=16,
            ),
        ),
    ]
