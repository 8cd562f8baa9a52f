from django.db import migrations, models

from storage.migrating import without_checks


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0003_rows_by_person"),
    ]

    operations = [
        without_checks(
            "conversations",
            [
                migrations.AlterField(
                    model_name="conversation",
                    name="customer_unread",
                    field=models.IntegerField(default=0),
                ),
                migrations.AlterField(
                    model_name="conversation",
                    name="failures_from",
                    field=models.IntegerField(default=0),
                ),
                migrations.AlterField(
                    model_name="conversation",
                    name="fence",
                    field=models.IntegerField(default=0),
                ),
                migrations.AlterField(
                    model_name="conversation",
                    name="history_from",
                    field=models.IntegerField(default=0),
                ),
                migrations.AlterField(
                    model_name="conversation",
                    name="message_count",
                    field=models.IntegerField(default=0),
                ),
                migrations.AlterField(
                    model_name="conversation",
                    name="rounds",
                    field=models.SmallIntegerField(default=0),
                ),
                migrations.AlterField(
                    model_name="conversation",
                    name="seq",
                    field=models.IntegerField(default=0),
                ),
                migrations.AlterField(
                    model_name="conversation",
                    name="staff_unread",
                    field=models.IntegerField(default=0),
                ),
                migrations.AlterField(
                    model_name="conversation",
                    name="tokens",
                    field=models.BigIntegerField(default=0),
                ),
                migrations.AlterField(
                    model_name="conversation",
                    name="version",
                    field=models.IntegerField(default=0),
                ),
                migrations.AlterField(
                    model_name="logentry",
                    name="last_seq",
                    field=models.IntegerField(),
                ),
                migrations.AlterField(
                    model_name="message",
                    name="position",
                    field=models.IntegerField(),
                ),
            ],
        )
    ]
