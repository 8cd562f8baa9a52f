import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from config.startup import stored_catalog
from tools import breakers
from tools.catalog_file import export_catalog, read_catalog_file
from tools.catalog_store import current_catalog, switch
from tools.editing.drafts import make_live
from tools.errors import DefinitionError

_SWITCHES = {
    "disable": "switch a tool off, even for calls that are already approved",
    "enable": "switch a tool on, and close its breaker",
}


class Command(BaseCommand):
    help = "Import or export the catalog of tools and scenes, or switch a tool on or off."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        importing = actions.add_parser("import", help="store a catalog file or OpenAI tool JSON")
        importing.add_argument("file", type=Path)
        importing.add_argument("--json", action="store_true", help="report as JSON")
        actions.add_parser("export", help="print the catalog as JSON")
        for action, does in _SWITCHES.items():
            actions.add_parser(action, help=does).add_argument("tool")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        catalog = stored_catalog()
        if action == "export":
            document = export_catalog(catalog)
            self.stdout.write(json.dumps(document, ensure_ascii=False, indent=2))
        elif action in _SWITCHES:
            if not switch(options["tool"], on=action == "enable"):
                raise CommandError(f"There is no tool called {options['tool']}.")
            breakers.reset(options["tool"])
            self.stdout.write(f"{options['tool']} is {'on' if action == 'enable' else 'off'}.")
        else:
            self._import(options["file"], as_json=options["json"])

    def _import(self, path: Path, *, as_json: bool) -> None:
        try:
            found = read_catalog_file(path, into=current_catalog())
        except DefinitionError as error:
            raise CommandError(str(error)) from None
        make_live(entries=found.entries(), switched_off=found.switched_off)
        if as_json:
            self.stdout.write(json.dumps({"imported": [*found.tools], "skipped": found.skipped}))
            return
        self.stdout.write(f"Imported {len(found.tools)} tools and {len(found.scenes)} scenes.")
        for item in found.skipped:
            self.stdout.write(f"Skipped {item['name']}: {item['reason']}")
        tools = current_catalog().tools
        if idle := [name for name in found.tools if not tools[name].can_run]:
            self.stdout.write(f"Not offered until a module supplies their code: {', '.join(idle)}")
