import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.only("embedded")

NO_MODEL = {"HANDRAIL_MODEL": "", "OPENAI_BASE_URL": "", "OPENAI_API_KEY": ""}


def test_the_setup_link_makes_one_admin_who_is_told_how_to_set_a_model(visit, new_site):
    site = new_site(**NO_MODEL)
    link = re.search(r"http\S+/setup/\S+", site.log())[0]
    tab = visit(site)
    tab.page.goto(link)

    def choose(password):
        tab.page.get_by_label("Username").fill("owner")
        for field in tab.page.get_by_label("Password").all():
            field.fill(password)
        tab.button("Create account").click()

    choose("password")
    expect(tab.page.get_by_text("This password is too common.")).to_be_visible()
    choose("a long test password")
    expect(tab.page.locator("#model-status")).to_contain_text("HANDRAIL_MODEL")

    assert tab.page.goto(link).status == 404
    expect(tab.page.get_by_role("heading")).to_have_text("This link has been used or has expired.")

    status = visit(site).signs_in(site.person()).page.locator("#model-status")
    expect(status).to_contain_text("No model is set")
    expect(status).not_to_contain_text("HANDRAIL_MODEL")


def test_guessing_is_throttled(visit, site, customer):
    tab = visit(site)
    tab.page.goto("/")
    for _ in range(5):
        tab.submits_password(customer.username, "a guess")
        expect(tab.page.get_by_role("alert")).to_contain_text("do not match")

    tab.submits_password(customer.username, customer.password)

    expect(tab.page.get_by_role("alert")).to_contain_text("Too many attempts")


@pytest.mark.parametrize("form", ["http://localhost:{}/", "//localhost:{}/", "/\\localhost:{}/"])
def test_next_cannot_lead_to_another_host(visit, site, customer, form):
    query = urlencode({"next": form.format(site.web.port)})

    tab = visit(site).signs_in(customer, f"/login/?{query}")

    assert tab.page.url == f"{site.url}/"


def test_signing_out_takes_a_post_and_forgets_the_draft(tab, customer):
    assert tab.page.request.get("/logout/").status == 405
    tab.box.fill("Something private")

    tab.button("Sign out").click()
    expect(tab.button("Sign in")).to_be_visible()

    assert tab.page.request.get("/partials/conversations/").status == 401
    expect(tab.signs_in(customer).box).to_have_value("")


def test_another_customers_conversation_does_not_exist(tab, site):
    theirs = site.person().starts()

    assert tab.page.goto(f"/conversations/{theirs.id}/").status == 404


def test_nothing_of_the_demo_shows_outside_it(tab):
    expect(tab.page.get_by_text("Your orders")).to_have_count(0)
    assert tab.page.request.get("/demo/orders/").status == 404

    tab.page.goto("/login/")
    expect(tab.page.get_by_role("button")).to_have_text(["Sign in", "简体中文"])
