"""What ./scripts/translate does, in steps that the tests also take."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PO_FILES = sorted(ROOT.glob("locale/*/LC_MESSAGES/django.po"))

_NOT_SHOWN = shutil.ignore_patterns(".*", "__pycache__", "migrations")
_TOP_LEVEL_NOT_SHOWN = {"benchmarks", "dist", "docs", "scripts", "site-tools", "static", "tests"}


def brought_up_to_date(po_file: Path) -> bytes:
    """The file with today's source strings: sorted and undated, so that its diffs stay small."""
    with tempfile.TemporaryDirectory() as folder:
        # Django writes beside each template as it extracts, so it is given a copy.
        for source in ROOT.glob("[!.]*/"):
            if source.name not in _TOP_LEVEL_NOT_SHOWN:
                shutil.copytree(source, Path(folder, source.name), ignore=_NOT_SHOWN)
        options = ["--locale", po_file.parts[-3], "--no-location", "--no-obsolete"]
        _run(sys.executable, "-m", "django", "makemessages", *options, cwd=folder)
        merged = Path(folder, po_file.relative_to(ROOT)).read_bytes()
    undated = re.sub(rb'"POT-Creation-Date: .*\n', b"", merged)
    return _run("msgcat", "--sort-output", "--no-wrap", "-", given=undated)


def compiled(po: bytes) -> bytes:
    return _run("msgfmt", "--check-format", "--output-file=-", "-", given=po)


def left_to_translate(po: bytes) -> str:
    """The entries that are empty, or that gettext guessed from a similar one and marked fuzzy."""
    found = (_run("msgattrib", only, "-", given=po) for only in ("--untranslated", "--only-fuzzy"))
    return "".join(entries.decode().partition("\n\n")[2] for entries in found)


def _run(*command: str, given: bytes = b"", cwd: str | None = None) -> bytes:
    # With the product's settings, Django would write to the checkout's own locale/.
    env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    return subprocess.check_output(command, input=given, cwd=cwd, env=env)


def main() -> int:
    is_complete = True
    for po_file in PO_FILES:
        po = brought_up_to_date(po_file)
        po_file.write_bytes(po)
        po_file.with_suffix(".mo").write_bytes(compiled(po))
        if left := left_to_translate(po):
            print(f"Translate these in {po_file.relative_to(ROOT)}, then run this again:\n\n{left}")
            is_complete = False
    return 0 if is_complete else 1


if __name__ == "__main__":
    sys.exit(main())
