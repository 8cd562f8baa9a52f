"""Fills an empty database."""

from accounts.models import Role, User
from benchmarks.console.history import store_history
from benchmarks.console.tools import store_catalog
from config.startup import prepare_database
from insights.rollups.upkeep import catch_up

ADMIN = "benchmark"


def seed(calls: int, tools: int) -> None:
    prepare_database()
    admin = User.objects.create(username=ADMIN, role=Role.ADMIN)
    store_history(calls, store_catalog(tools), admin)
    catch_up()
