import html
import re
import subprocess
import sys
import uuid
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.support.identity_provider import CLIENT_ID, CLIENT_SECRET, IdentityProvider, new_key
from tests.support.pages import Pages
from tests.support.site import ROOT, clean_environment

pytestmark = pytest.mark.only("embedded")


@pytest.fixture(scope="module")
def running(start_site):
    with ExitStack() as stack:
        provider = stack.enter_context(IdentityProvider())
        site = start_site(
            stack,
            HANDRAIL_OIDC_ISSUER=provider.url,
            HANDRAIL_OIDC_CLIENT_ID=CLIENT_ID,
            HANDRAIL_OIDC_CLIENT_SECRET=CLIENT_SECRET,
            HANDRAIL_OIDC_NAME="Company ID",
            HANDRAIL_OIDC_MATCH_EMAIL="on",
            HANDRAIL_OIDC_ROLES='{"support": "operator", "it": "admin"}',
            HANDRAIL_OIDC_ROLES_CLAIM="realm.roles",
        )
        provider.redirect_uri = f"{site.url}/oidc/callback/"
        site.provider, site.admin = provider, Pages(site, site.person("admin"))
        yield site


@pytest.fixture
def site(running):
    running.provider.person, running.provider.forged = {"sub": uuid.uuid4().hex}, {}
    return running


def in_groups(site, *groups):
    site.provider.person["realm"] = {"roles": list(groups)}


def way_back(pages, **fields):
    """The address that the provider sends this browser back to."""
    leaving = pages.submit("/oidc/start/?next=//example.com", **fields).text
    address = html.unescape(re.search(r'url=([^"]+)', leaving)[1])
    return pages.get(address).headers["Location"]


def arrives(site, **fields):
    """The name and role that a sign-in leads to, or else the status of its refusal."""
    response = (pages := Pages(site)).get(way_back(pages, **fields))
    export = pages.get("/api/v1/me/export/")
    if export.status_code == 401:
        return response.status_code
    assert response.headers["Location"] == "/staff/inbox/"
    return export.json()["account"]["username"], export.json()["account"]["role"]


def invitation(site, role):
    page = site.admin.submit("/console/invitations/", role=role).text
    return re.search(r"/invitation/([\w-]+)/", page)[1]


def test_an_invited_person_joins_and_returns_under_the_strict_policy(visit, site):
    site.provider.person["preferred_username"] = "ann"
    tab, secret = visit(site), invitation(site, "approver")

    tab.page.goto(f"/invitation/{secret}/")
    tab.button("Continue with Company ID").click()
    expect(tab.page.locator(".account")).to_contain_text("ann Approver")
    tab.button("Sign out").click()
    tab.page.wait_for_url("**/login/")
    tab.page.goto("/staff/approvals/")
    tab.button("Continue with Company ID").click()

    expect(tab.page).to_have_url(f"{site.url}/staff/approvals/")
    assert Pages(site).get(f"/invitation/{secret}/").status_code == 404
    site.admin.submit(f"{site.admin.page_of('ann')}access/", change="deactivate")
    assert arrives(site) == 403


def test_being_known_to_the_provider_gives_no_account(site):
    site.provider.person |= {"preferred_username": site.person("admin").username, "role": "admin"}
    in_groups(site, "admin", "everyone")

    assert arrives(site) == 403
    assert arrives(site, invitation=(unspent := invitation(site, "customer"))) == 403
    assert Pages(site).get(f"/invitation/{unspent}/").status_code == 200


def test_groups_give_a_role_and_take_it_away(site):
    taken = site.provider.person["preferred_username"] = site.person("admin").username

    in_groups(site, "support")
    assert arrives(site) == (f"{taken}-2", "operator")
    in_groups(site, "support", "it")
    assert arrives(site) == (f"{taken}-2", "admin")
    in_groups(site)
    assert arrives(site) == 403
    staff = site.admin.get("/console/people/", params={"group": "staff", "search": f"{taken}-2"})
    assert "Nobody matches" in staff.text


def test_only_a_verified_address_of_one_member_of_staff_matches(site):
    def known(role, email):
        name = site.person("admin").username
        site.admin.submit(site.admin.page_of(name), role=role, email=email)
        return name

    def comes_as(email, verified=True):
        site.provider.person = {"sub": uuid.uuid4().hex, "email": email, "email_verified": verified}
        return arrives(site)

    name = known("operator", "kim@example.com")
    known("customer", "buyer@example.com")
    known("operator", "team@example.com"), known("admin", "team@example.com")

    assert comes_as("kim@example.com", False) == comes_as("kim@example.com", "false") == 403
    assert comes_as("buyer@example.com") == comes_as("team@example.com") == 403
    assert comes_as("Kim@example.com") == (name, "operator")
    assert comes_as("kim@example.com") == 409  # Someone else has since been given that address.


def test_staff_connect_their_own_account_and_an_admin_can_undo_it(site):
    pages = Pages(site, person := site.person("admin"))

    pages.get(way_back(pages, connect=""))

    assert arrives(site) == (person.username, "admin")
    site.admin.submit(f"{site.admin.page_of(person.username)}access/", change="disconnect")
    assert arrives(site) == 403
    assert pages.get("/api/v1/model/").status_code == 401


@pytest.mark.parametrize(
    "forged",
    [
        {"key": new_key()},
        {"key": None},
        {"aud": "another client"},
        {"iss": "https://example.com"},
        {"exp": 1},
        {"nonce": "of another sign-in"},
        {"sub": "someone else"},
        {"sub": ""},
    ],
    ids=lambda forged: next(iter(forged)),
)
def test_a_token_that_is_not_sound_signs_nobody_in(site, forged):
    in_groups(site, "it")
    site.provider.forged = forged

    assert arrives(site) == 401


def test_an_answer_works_once_and_only_in_the_browser_that_asked(site):
    in_groups(site, "it")
    mine, theirs = Pages(site), Pages(site)
    answer, their_answer = way_back(mine), way_back(theirs)
    my_code_with_their_state = f"{answer.split('&')[0]}&{their_answer.split('&')[1]}"

    assert "began elsewhere" in theirs.get(answer).text
    assert mine.get(answer).status_code == 302
    assert mine.get(answer).status_code == 401
    assert theirs.get(my_code_with_their_state).status_code == 401
    site.provider.person = {}
    assert "cancelled" in theirs.get(way_back(theirs)).text


def test_allauth_is_not_loaded_without_a_provider(setup, tmp_path):
    code = "import django, sys; django.setup(); import config.urls; print('allauth' in sys.modules)"
    variables = {"HANDRAIL_DATA_DIR": str(tmp_path), "DJANGO_SETTINGS_MODULE": "config.settings"}

    output = subprocess.check_output(
        [sys.executable, "-c", code], env=clean_environment(**variables), cwd=ROOT, text=True
    )

    assert output == "False\n"
