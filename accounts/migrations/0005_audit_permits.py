from typing import Any

from django.db import migrations

_REFUSAL = "The audit log is append-only."
_PERMIT = "EXISTS (SELECT 1 FROM accounts_auditpermit WHERE {})"
_ALLOWED = {
    "update": _PERMIT.format("may_redact")
    + ' AND NEW.id = OLD.id AND NEW.at = OLD.at AND NEW."action" = OLD."action"',
    "delete": _PERMIT.format("OLD.at < may_delete_before"),
}
_STATEMENTS = {
    "postgresql": [
        "CREATE OR REPLACE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        f"IF TG_OP = 'UPDATE' AND {_ALLOWED['update']} THEN RETURN NEW; END IF; "
        f"IF TG_OP = 'DELETE' AND {_ALLOWED['delete']} THEN RETURN OLD; END IF; "
        f"RAISE EXCEPTION '{_REFUSAL}'; END $$",
    ],
    # A migration that makes Django rebuild either table must drop these first and add them again.
    "sqlite": [
        statement
        for verb, allowed in _ALLOWED.items()
        for statement in (
            f"DROP TRIGGER audit_no_{verb}",
            f"CREATE TRIGGER audit_no_{verb} BEFORE {verb} ON accounts_auditentry "
            f"WHEN NOT ({allowed}) BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END",
        )
    ],
}


def honour_permits(apps: Any, editor: Any) -> None:
    for statement in _STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_people_and_settings")]
    operations = [migrations.RunPython(honour_permits)]
