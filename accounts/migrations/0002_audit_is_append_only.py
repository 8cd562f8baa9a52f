from typing import Any

from django.db import migrations

_REFUSAL = "The audit log is append-only."
_STATEMENTS = {
    "postgresql": [
        "CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE EXCEPTION '{_REFUSAL}'; END $$",
        "CREATE TRIGGER audit_append_only BEFORE UPDATE OR DELETE ON accounts_auditentry "
        "FOR EACH ROW EXECUTE FUNCTION audit_refuse()",
    ],
    # SQLite drops these whenever Django rebuilds the table, so such a migration must add them again.
    "sqlite": [
        f"CREATE TRIGGER audit_no_{verb} BEFORE {verb} ON accounts_auditentry "
        f"BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END"
        for verb in ("update", "delete")
    ],
}


def refuse_changes(apps: Any, editor: Any) -> None:
    for statement in _STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]
    operations = [migrations.RunPython(refuse_changes)]
