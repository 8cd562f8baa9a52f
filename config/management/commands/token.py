from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.errors import Refusal
from accounts.roles import Role
from accounts.tokens import issue_token
from config.startup import prepare_database


class Command(BaseCommand):
    help = "Create the user if needed, and print a new API token."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument("--role", choices=Role.values, help="a new user is a customer")
        parser.add_argument("--email", help="where notices go")

    def handle(self, *args: Any, user: str, role: str | None, **options: Any) -> None:
        prepare_database()
        try:
            chosen = Role(role) if role else None
            self.stdout.write(issue_token(username=user, role=chosen, email=options["email"]))
        except Refusal as refusal:
            raise CommandError(refusal.message) from None
