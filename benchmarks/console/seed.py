"""Fills an empty database."""

from django.db import connection

from accounts.models import Role, User
from benchmarks.console.history import store_history
from benchmarks.console.tools import store_catalog
from config.startup import prepare_database
from insights.models import Rollup
from insights.rollups.upkeep import catch_up

ADMIN = "benchmark"


def seed(calls: int, tools: int) -> None:
    prepare_database()
    admin = User.objects.create(username=ADMIN, role=Role.ADMIN)
    store_history(calls, store_catalog(tools), admin)
    catch_up()
    with connection.cursor() as cursor:  # As autovacuum would within a minute.
        cursor.execute(f"VACUUM ANALYZE {Rollup._meta.db_table}")
