"""A test that takes `site` or `new_site` runs twice: embedded, and on PostgreSQL with Redis."""

from collections import Counter
from contextlib import ExitStack

import pytest

from tests.support.model import ScriptedModel
from tests.support.requirements import require
from tests.support.servers import missing_servers
from tests.support.site import Site, production_servers

SETUPS = ("embedded", "production")


def pytest_addoption(parser):
    parser.addoption("--setup", choices=SETUPS, help="run only this set-up's tests")
    parser.addoption("--local-model", action="store_true", help="download and try a real model")


def pytest_collection_modifyitems(config, items):
    def wanted(item):
        if item.get_closest_marker("local_model") and not config.getoption("--local-model"):
            return False
        setup = getattr(item, "callspec", None) and item.callspec.params.get("setup")
        only = item.get_closest_marker("only")
        if only and setup not in only.args:
            return False
        return config.getoption("--setup") in (None, setup or "embedded")

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)


def pytest_terminal_summary(terminalreporter):
    skips = terminalreporter.stats.get("skipped", [])
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skips)
    for reason, count in reasons.most_common():
        terminalreporter.write_line(f"Skipped {count} tests: {reason}.", yellow=True)


@pytest.fixture(scope="session", params=SETUPS)
def setup(request):
    if request.param == "production":
        require(not missing_servers(), " or ".join(missing_servers()))
    return request.param


@pytest.fixture(scope="session")
def model_server():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def model(model_server):
    model_server.reset()
    yield model_server
    assert model_server.faults == []


@pytest.fixture(scope="session")
def start_site(setup, model_server, tmp_path_factory):
    """`start_site(stack, **variables)` starts a site that lasts as long as the ExitStack."""

    def start(stack, **options):
        postgres = redis = None
        if setup == "production":
            postgres, redis, variables = production_servers(stack)
            options |= variables
        site = stack.enter_context(Site(tmp_path_factory.mktemp("site"), model_server, **options))
        site.postgres, site.redis = postgres, redis
        return site

    return start


@pytest.fixture(scope="session")
def shared_site(start_site):
    with ExitStack() as stack:
        yield start_site(stack)


@pytest.fixture
def site(shared_site, model):
    """A running site with default settings and the test shop, shared between tests."""
    yield shared_site
    shared_site.hang_up()


@pytest.fixture
def new_site(start_site, model):
    """`new_site(command="demo", HANDRAIL_CARD_TTL="1")` is a site for this test alone."""
    with ExitStack() as stack:
        yield lambda **options: start_site(stack, **options)


@pytest.fixture
def customer(site):
    return site.person()


@pytest.fixture
def admin(site):
    return site.person("admin")


@pytest.fixture
def chat(customer):
    return customer.starts()
