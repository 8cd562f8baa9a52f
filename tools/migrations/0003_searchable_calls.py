from collections import defaultdict
from typing import Any

from django.conf import settings
from django.db import migrations, models

from storage.text import storable


def copy_error_codes(apps: Any, schema_editor: Any) -> None:
    # In Python, as PostgreSQL's JSON functions refuse the NUL escape that a message may hold.
    calls = apps.get_model("tools", "ToolCall").objects
    failed = calls.filter(error__isnull=False).order_by("id").values_list("id", "error")
    batch = list(failed[:900])
    while batch:
        by_code = defaultdict(list)
        for call_id, error in batch:
            by_code[storable(error["code"])[:64]].append(call_id)
        for code, ids in by_code.items():
            calls.filter(id__in=ids).update(error_code=code)
        batch = list(failed.filter(id__gt=batch[-1][0])[:900])


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0001_initial"),
        ("tools", "0002_catalog_versions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="toolcall",
            name="error_code",
            field=models.CharField(blank=True, db_default="", default="", max_length=64),
        ),
        migrations.AddField(
            model_name="toolcall",
            name="seen_effect",
            field=models.CharField(
                blank=True,
                choices=[("database", "Database"), ("http", "Http")],
                db_default="",
                default="",
                max_length=16,
            ),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(fields=["created_at"], name="call_latest"),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(fields=["tool_name", "created_at"], name="call_by_tool"),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(
                condition=models.Q(("error_code", ""), _negated=True),
                fields=["created_at", "error_code"],
                name="call_by_error",
            ),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(
                condition=models.Q(("card__isnull", False)),
                fields=["created_at"],
                name="call_with_card",
            ),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(
                condition=models.Q(("seen_effect", ""), _negated=True),
                fields=["created_at"],
                name="call_with_effect",
            ),
        ),
        migrations.AddIndex(
            model_name="toolcall",
            index=models.Index(
                condition=models.Q(
                    ("result_truncated", True),
                    ("attempts__gt", 1),
                    ("execution_ms__gte", 1000),
                    _connector="OR",
                ),
                fields=["created_at"],
                name="call_unusual",
            ),
        ),
        migrations.RunPython(copy_error_codes, migrations.RunPython.noop),
    ]
