from contextlib import ExitStack

import pytest

from tests.traces.collector import Collector
from tests.traces.stored import METRICS_TOKEN


@pytest.fixture(scope="package")
def collector():
    with Collector() as server:
        yield server


@pytest.fixture(scope="package")
def watched_site(start_site, collector):
    with ExitStack() as stack:
        yield start_site(
            stack,
            HANDRAIL_TOOLS="ledger_shop,careless_shop",
            HANDRAIL_METRICS_TOKEN=METRICS_TOKEN,
            HANDRAIL_RETRY_BACKOFF="0.05",
            HANDRAIL_MODEL_PRICES='{"scripted": {"input": 1000, "output": 2000}}',
            OTEL_EXPORTER_OTLP_ENDPOINT=collector.url,
            OTEL_BSP_SCHEDULE_DELAY="50",
            TEST_SERVICE=f"{collector.url}/service",
        )


@pytest.fixture
def site(watched_site, model):
    """Sends spans and serves metrics."""
    yield watched_site
    watched_site.hang_up()


@pytest.fixture
def admin_browser(client, django_user_model):
    """In this process, where no server runs."""
    client.force_login(django_user_model.objects.create(username="root", role="admin"))
    return client
