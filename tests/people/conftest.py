import pytest
from django.test import Client

from accounts.models import User
from tests.support.people import PASSWORD


@pytest.fixture
def make(db, settings):
    """`make("ann", "operator", email=...)` is a user of this process's own database."""
    settings.SITE_URL = "https://chat.example.com"

    def make(name, role="customer", **fields):
        user = User(username=name, role=role, **fields)
        user.set_password(PASSWORD)
        user.save()
        return user

    return make


@pytest.fixture
def signed_in():
    def client_of(user):
        client = Client()
        client.force_login(User.objects.get(pk=user.pk))
        return client

    return client_of


@pytest.fixture
def boss(make):
    return make("boss", "admin")


@pytest.fixture
def console(boss, signed_in):
    return signed_in(boss)
