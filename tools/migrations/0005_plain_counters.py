from django.db import migrations, models

from storage.migrating import without_checks


class Migration(migrations.Migration):
    dependencies = [
        ("tools", "0004_rows_by_person"),
    ]

    operations = [
        without_checks(
            "tools",
            [
                migrations.AlterField(
                    model_name="toolcall",
                    name="attempts",
                    field=models.SmallIntegerField(default=0),
                ),
                migrations.AlterField(
                    model_name="toolcall",
                    name="catalog_version",
                    field=models.IntegerField(),
                ),
                migrations.AlterField(
                    model_name="toolcall",
                    name="message_position",
                    field=models.IntegerField(),
                ),
                migrations.AlterField(
                    model_name="toolcall",
                    name="position",
                    field=models.SmallIntegerField(help_text="Among the calls of one reply."),
                ),
                migrations.AlterField(
                    model_name="toolcall",
                    name="round",
                    field=models.SmallIntegerField(),
                ),
                migrations.AlterField(
                    model_name="toolcall",
                    name="token_cost",
                    field=models.IntegerField(default=0),
                ),
                migrations.AlterField(
                    model_name="toolcall",
                    name="tool_version",
                    field=models.IntegerField(help_text="The tool's latest change.", null=True),
                ),
            ],
        )
    ]
