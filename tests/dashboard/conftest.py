import pytest

from accounts.models import Role, User
from tests.dashboard.seeding import PRICES


@pytest.fixture(autouse=True)
def prices(settings):
    settings.MODEL_PRICES = PRICES


@pytest.fixture
def console(db, client, settings):
    settings.ALLOWED_HOSTS = ["testserver"]
    client.user = User.objects.create(username="admin", role=Role.ADMIN)
    client.force_login(client.user)
    return client
