from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.errors import Refusal
from accounts.roles import Role
from accounts.tokens import issue_token
from accounts.users import GIVEN_ROLES
from config.startup import prepare_database


class Command(BaseCommand):
    help = "Create the user if needed, and print a new API token."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument(
            "--role", choices=[role.value for role in GIVEN_ROLES], help="a new user is a customer"
        )
        parser.add_argument("--email", help="where notices go")
        parser.add_argument("--name", default="", help="what the token is for")
        parser.add_argument("--days", type=int, help="until it expires; by default it never does")

    def handle(self, *args: Any, user: str, role: str | None, **options: Any) -> None:
        prepare_database()
        try:
            chosen = Role(role) if role else None
            details = {name: options[name] for name in ("email", "name", "days")}
            self.stdout.write(issue_token(username=user, role=chosen, **details))
        except Refusal as refusal:
            raise CommandError(refusal.message) from None
