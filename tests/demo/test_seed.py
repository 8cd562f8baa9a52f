import pytest

from accounts.models import Role, User
from demo import seed
from demo.models import Order
from demo.suggestions import fill
from demo.tools import orders
from tests.demo.shopping import another_call
from tools.registry import registry

pytestmark = pytest.mark.django_db


def signs_in(account):
    return User.objects.get(username=account.username).check_password(account.password)


def test_the_accounts_sign_in_with_their_roles_and_distinct_passwords():
    accounts = seed.ensure_accounts()
    assert all(map(signs_in, accounts))
    assert len({account.password for account in accounts}) == 5
    roles = User.objects.order_by("pk").values_list("role", flat=True)
    assert list(roles) == [Role.CUSTOMER] * 2 + [Role.OPERATOR, Role.APPROVER, Role.ADMIN]


def test_a_restart_keeps_password_hashes_and_orders():
    accounts = seed.ensure_accounts()
    hashes = set(User.objects.values_list("password"))
    assert seed.ensure_accounts() == accounts
    assert set(User.objects.values_list("password")) == hashes
    assert Order.objects.count() == 10


def test_a_new_secret_key_replaces_the_passwords(settings):
    old = seed.ensure_accounts()
    settings.SECRET_KEY = "another key"
    assert seed.demo_accounts() == []
    assert [signs_in(account) for account in seed.ensure_accounts()] == [True] * 5
    assert not any(map(signs_in, old))


def test_a_changed_password_is_off_the_login_page_until_a_restart_restores_it():
    accounts = seed.ensure_accounts()
    user = User.objects.get(username=accounts[0].username)
    user.set_password("a visitor's own")
    user.save()
    assert seed.demo_accounts() == accounts[1:]
    assert all(map(signs_in, seed.ensure_accounts()))


def test_a_real_user_with_a_sample_name_is_left_alone():
    User.objects.create_user("sample-admin", password="their own")
    assert "sample-admin" not in [account.username for account in seed.ensure_accounts()]
    user = User.objects.get(username="sample-admin")
    assert user.check_password("their own")
    assert user.role == Role.CUSTOMER


def test_listing_the_accounts_creates_none():
    assert seed.demo_accounts() == []
    assert not User.objects.exists()


def test_every_suggestion_can_be_filled_for_a_new_customer(ctx):
    for scene in ("orders", "products", "returns", "account"):
        for example in registry.scenes[scene].examples:
            assert "{" not in fill(ctx.user, example)


def test_a_suggestion_follows_the_newest_order_until_none_is_left(ctx):
    listed = orders.list_orders(ctx)["orders"]
    for order in listed[:2]:
        assert fill(ctx.user, "Cancel {processing}") == f"Cancel {order['order_id']}"
        orders.cancel_order(another_call(ctx), order["order_id"])
    assert fill(ctx.user, "Cancel {processing}") is None
