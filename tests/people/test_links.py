import re
import socket

import pytest
from django.test import Client
from django.utils import timezone

from accounts.models import Invitation, OutgoingNotice, ResetLink, User
from accounts.resets import email_links
from accounts.users import change_user
from tests.support.people import PASSWORD

NEW = "another long password"
CHOSEN = {"new_password1": NEW, "new_password2": NEW}


@pytest.fixture
def emails(settings, mailoutbox):
    """Delivers the outbox, and returns all that has been sent."""
    settings.SENDS_EMAIL = True

    def delivered():
        for notice in OutgoingNotice.objects.all():
            email_links(notice)
            notice.delete()
        return mailoutbox

    return delivered


def path_in(text):
    return re.search(r"https://chat\.example\.com(/[\w/-]+)", text)[1]


def invite(console, **fields):
    return path_in(console.post("/console/invitations/", {"role": "approver", **fields}).text)


def join(path, name="ann"):
    return Client().post(path, {"username": name, "password1": NEW, "password2": NEW})


def signs_in(name, password):
    return Client().post("/login/", {"username": name, "password": password}).status_code == 302


def ask(email, **request):
    return Client().post("/password/", {"email": email}, **request)


def test_an_invitation_is_shown_and_emailed_and_works_once(console, emails):
    path = invite(console, email="ann@example.com")

    assert [(m.to, path_in(m.body)) for m in emails()] == [(["ann@example.com"], path)]
    assert join(path, "BOSS").status_code == 400  # A mistake does not use it up.
    assert join(path).url == "/staff/inbox/"
    assert join(path, "ben").status_code == 404
    ann = User.objects.get(username="ann")
    assert (ann.role, ann.email, signs_in("ann", NEW)) == ("approver", "ann@example.com", True)


def test_an_invitation_ends_when_revoked_replaced_expired_or_its_admin_goes(console, boss, make):
    revoked = invite(console)
    console.post(f"/console/invitations/{Invitation.objects.get().pk}/revoke/")
    expired = invite(console)
    Invitation.objects.update(expires_at=timezone.now())
    replaced, latest = (
        invite(console, email="a@example.com"),
        invite(console, email="A@example.com"),
    )

    assert [join(path).status_code for path in (revoked, expired, replaced)] == [404] * 3
    assert Client().get(latest).status_code == 200
    change_user(user=boss, actor=make("second", "admin"), role="operator")
    assert join(latest).status_code == 404


def test_an_invitation_that_cannot_be_emailed_is_still_shown(console, settings):
    settings.SENDS_EMAIL, settings.EMAIL_HOST = True, "127.0.0.1"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.EMAIL_PORT = closed.getsockname()[1]
        page = console.post("/console/invitations/", {"role": "admin", "email": "a@example.com"})

    assert "could not be sent" in page.text
    assert join(path_in(page.text)).status_code == 302


def test_a_reset_link_works_once_and_ends_other_sessions(make, signed_in, emails):
    elsewhere = signed_in(make("ann", email="ann@example.com"))

    ask("ANN@example.com", headers={"Host": "localhost:666"})
    [message] = emails()
    path = path_in(message.body)

    assert message.to == ["ann@example.com"]
    assert Client().post(path, dict.fromkeys(CHOSEN, "12345678")).status_code == 400
    assert Client().post(path, CHOSEN).status_code == 302
    assert Client().post(path, CHOSEN).status_code == 404
    assert (signs_in("ann", NEW), signs_in("ann", PASSWORD)) == (True, False)
    assert elsewhere.get("/api/v1/model/").status_code == 401


def test_asking_looks_the_same_for_anyone_and_mails_only_password_users(
    make, emails, django_assert_num_queries
):
    make("ann", email="ann@example.com")
    make("gone", email="gone@example.com", is_active=False)
    make("guest", "visitor", email="guest@example.com")
    make("shop:1", email="shop@example.com", external_id="1")
    User.objects.create_user("sso", "sso@example.com", role="admin")
    pages = set()

    for name in ("ann", "nobody", "gone", "guest", "shop", "sso"):
        with django_assert_num_queries(4):
            page = ask(f"{name}@example.com")
        pages.add((page.status_code, re.sub(r'csrfmiddlewaretoken" value="\w+', "", page.text)))

    assert len(pages) == 1
    assert [message.to for message in emails()] == [["ann@example.com"]]


def test_asking_is_limited_for_each_address_and_each_sender(make, emails):
    make("ann", email="ann@example.com")

    for email in ("ann@example.com", "nobody@example.com"):
        assert [ask(email).status_code for _ in range(4)] == [200, 200, 200, 429]
    assert [ask(f"{n}@example.com").status_code for n in range(13)] == [200] * 12 + [429]
    assert len(emails()) == 3
    one_home = (ask(f"{n}@example.org", REMOTE_ADDR=f"2001:db8::{n}") for n in range(21))
    assert [answer.status_code for answer in one_home] == [200] * 20 + [429]


def test_without_email_an_admin_makes_the_link(console, make):
    ann = make("ann")

    def link():
        return path_in(console.post(f"/console/people/{ann.pk}/reset-link/").text)

    assert "Ask an admin" in Client().get("/password/").text
    expired = link()
    ResetLink.objects.update(expires_at=timezone.now())
    assert Client().get(expired).status_code == 404
    before_promotion = link()
    console.post(f"/console/people/{ann.pk}/", {"role": "admin"})
    assert Client().get(before_promotion).status_code == 404
    Client().post(link(), CHOSEN)
    assert signs_in("ann", NEW)


def test_changing_a_password_takes_the_old_one(make, signed_in):
    ann = make("ann")
    here, elsewhere = signed_in(ann), signed_in(ann)

    assert "not your current password" in here.post("/account/", CHOSEN | {"old": "guess"}).text
    assert here.post("/account/", CHOSEN | {"old": PASSWORD}).status_code == 200

    assert [c.get("/api/v1/model/").status_code for c in (here, elsewhere)] == [200, 401]
    assert signs_in("ann", NEW)
    guesses = [here.post("/account/", CHOSEN | {"old": "guess"}).status_code for _ in range(6)]
    assert guesses[-1] == 429
