import json
import os
import sys
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from accounts.roles import Role
from agent.routing import router
from agent.routing.lines import lines_of, read_request
from agent.routing.replaying import Replayer
from config.startup import stored_catalog
from tools.catalog import Catalog
from tools.catalog_file import read_catalog_file
from tools.errors import DefinitionError
from tools.specs import Kind


class Command(BaseCommand):
    help = 'Route messages: JSON Lines of {"text", "history"} in, and a line for each out.'
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--catalog", type=Path, help="use this file, not the stored catalog")
        parser.add_argument(
            "--role",
            choices=[role.value for role in Role],
            default=Role.CUSTOMER.value,
            help="who is writing (customer)",
        )
        parser.add_argument("--scores", action="store_true", help="add scores, method and time")

    def handle(self, *args: Any, role: str, scores: bool, **options: Any) -> None:
        catalog = self._catalog(options["catalog"])
        if not catalog.scenes_for(role):
            raise CommandError(
                f"The catalog has no scene for the role {role}. "
                "Set HANDRAIL_TOOLS, or pass --catalog or --role."
            )
        router.prepare(catalog)
        replayer = Replayer(catalog, role, runnable_only=False)
        bad = 0
        for number, line in lines_of(sys.stdin.buffer):
            try:
                request = read_request(line)
            except ValueError as error:
                bad += 1
                self.stderr.write(problem := f"Line {number}: {error}.")
                # Still a line out for each line in, so that the two can be zipped.
                self._write({"error": problem})
            else:
                self._write(_as_json(replayer.route(*request), with_scores=scores))
        if bad:
            raise CommandError(f"{bad} of the lines could not be read.")

    def _catalog(self, path: Path | None) -> Catalog:
        if path is None:
            return stored_catalog()
        settings.VECTORS_DIR = None  # With a file, nothing is stored.
        try:
            found = read_catalog_file(path)
        except DefinitionError as error:
            raise CommandError(str(error)) from None
        for item in found.skipped:
            self.stderr.write(f"Skipped {item['name']}: {item['reason']}")
        catalog = found.as_catalog()
        tools = (
            replace(tool, enabled=(Kind.TOOL, name) not in found.switched_off)
            for name, tool in catalog.tools.items()
        )
        return Catalog(tools, catalog.scenes.values())

    def _write(self, answer: dict[str, Any]) -> None:
        try:
            self.stdout.write(json.dumps(answer))
            self.stdout.flush()
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Python would flush again on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(0)


def _as_json(route: router.Route, *, with_scores: bool) -> dict[str, Any]:
    answer: dict[str, Any] = {
        "decision": route.decision,
        "scene": route.scene,
        "tools": [name for name, _ in route.tools],
    }
    if route.options:
        answer["options"] = route.options
    if with_scores:
        answer["scene_scores"] = {name: round(score, 3) for name, score in route.scenes}
        answer["tool_scores"] = {name: round(score, 3) for name, score in route.tools}
        answer |= {"active": route.active, "method": route.method, "ms": round(route.ms, 2)}
    return answer
