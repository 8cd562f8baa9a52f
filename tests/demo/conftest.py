import pytest

from accounts.models import User
from tools import ToolContext


@pytest.fixture
def ctx(db):
    return ToolContext(User.objects.create(username="sample-one"), "conversation", "key")


@pytest.fixture
def stranger(db):
    return ToolContext(User.objects.create(username="sample-two"), "another conversation", "key-2")
