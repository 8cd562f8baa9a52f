from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.errors import Conflict, Forbidden, Refusal
from accounts.models import ApiToken, AuditEntry, User
from accounts.tokens import create_token, digest, issue_token
from accounts.users import change_user, deactivate
from tests.support.people import PASSWORD

WIDGET_USERS = [{"role": "visitor"}, {"external_id": "4711"}]


def api_status(token):
    return Client().get("/api/v1/model/", headers={"Authorization": f"Bearer {token}"}).status_code


def listed(console, **query):
    page = console.get("/console/people/", query).context
    return [user.username for user in page["rows"]], page["following"]


def test_the_list_searches_filters_and_pages(console, make):
    User.objects.bulk_create(User(username=f"c{n:03}") for n in range(70))
    make("zoë", "operator", email="Zoe_1@Example.com")
    make("anon", "visitor")

    first, after = listed(console)
    second, end = listed(console, after=after)

    assert first + second == ["boss", *(f"c{n:03}" for n in range(70)), "zoë"]
    assert end is None
    assert listed(console, search="zoe_1@ex")[0] == listed(console, search="_")[0] == ["zoë"]
    assert listed(console, group="staff")[0] == ["boss", "zoë"]
    assert listed(console, group="visitor")[0] == ["anon"]
    assert console.get("/console/people/", {"search": "a\0"}).status_code == 400


def test_a_changed_role_holds_for_an_open_session(console, make, signed_in):
    ann = make("ann")
    hers = signed_in(ann)
    assert hers.get("/staff/inbox/").status_code == 403

    console.post(f"/console/people/{ann.pk}/", {"role": "operator", "email": ""})

    assert hers.get("/staff/inbox/").status_code == 200
    entry = AuditEntry.objects.get(action="user.changed")
    assert (entry.actor, entry.subject, entry.details["was"]) == ("boss", "ann", "customer")


def test_deactivating_ends_sessions_and_tokens_for_good(console, make, signed_in):
    ann = make("ann")
    used, idle, token = signed_in(ann), signed_in(ann), issue_token(username="ann")
    password = {"username": "ann", "password": PASSWORD}

    console.post(f"/console/people/{ann.pk}/access/", {"change": "deactivate"})
    assert used.get("/api/v1/model/").status_code == api_status(token) == 401
    assert Client().post("/login/", password).status_code == 400

    console.post(f"/console/people/{ann.pk}/access/", {"change": "reactivate"})
    assert idle.get("/api/v1/model/").status_code == api_status(token) == 401
    assert (anew := Client()).post("/login/", password).status_code == 302
    assert anew.get("/api/v1/model/").status_code == 200


def test_the_last_admin_stays(console, boss, make):
    make("former", "admin", is_active=False)

    page = console.post(f"/console/people/{boss.pk}/", {"role": "customer"})

    assert page.status_code == 409
    assert "only admin" in page.text
    with pytest.raises(Conflict):
        deactivate(user=boss, actor=boss)
    with pytest.raises(Conflict):
        issue_token(username="boss", role="operator")


def test_an_admin_who_was_just_demoted_can_change_nobody(boss, make):
    second, ann = make("second", "admin"), make("ann")
    change_user(user=second, actor=boss, role="customer")

    with pytest.raises(Forbidden):
        change_user(user=ann, actor=second, role="admin")


@pytest.mark.parametrize("fields", WIDGET_USERS)
def test_a_widget_user_has_no_other_way_in_and_no_other_role(console, boss, make, fields):
    user = make("guest", **fields)

    assert Client().post("/login/", {"username": "guest", "password": PASSWORD}).status_code == 400
    assert console.post(f"/console/people/{user.pk}/", {"role": "admin"}).status_code == 400
    assert console.post(f"/console/people/{user.pk}/reset-link/").status_code == 400
    with pytest.raises(Refusal):
        issue_token(username="guest", role="operator")
    with pytest.raises(Refusal):
        create_token(user=user, actor=boss, name="x")
    assert not User.objects.get(pk=user.pk).is_support


def test_a_token_is_shown_once_and_can_be_revoked(console, make):
    make("robot")

    page = console.post("/console/tokens/", {"name": "<Till>", "user": "robot", "days": "30"})
    secret, token = page.context["secret"], ApiToken.objects.get()

    assert secret in page.text
    later = console.get("/console/tokens/").text
    assert secret not in later
    assert "&lt;Till&gt;" in later
    assert (token.expires_at - timezone.now()).days == 29
    assert api_status(secret) == 200
    console.post(f"/console/tokens/{token.pk}/revoke/")
    assert api_status(secret) == 401


def test_a_token_expires(make):
    secret = issue_token(username="robot", days=1)

    ApiToken.objects.update(expires_at=timezone.now())

    assert api_status(secret) == 401


def test_a_token_with_only_a_digest_works_and_its_use_is_rarely_written(make):
    token = ApiToken.objects.create(user=make("ann"), digest=digest("hr_old"))

    def writes(requests):
        with CaptureQueriesContext(connection) as queries:
            assert {api_status("hr_old") for _ in range(requests)} == {200}
        return sum(query["sql"].startswith("UPDATE") for query in queries)

    assert [writes(1), writes(1), writes(1)] == [1, 0, 0]
    ApiToken.objects.update(last_used_at=timezone.now() - timedelta(minutes=6))
    assert writes(1) == 1
    token.refresh_from_db()
    assert timezone.now() - token.last_used_at < timedelta(minutes=1)
