import pytest
from playwright.sync_api import expect

from tests.browser.tab import PHONE
from tests.support.model import KEY
from tests.support.replies import Reply, call

pytestmark = pytest.mark.only("embedded")


def test_an_admin_invites_finds_and_deactivates_a_colleague(visit, site, admin):
    desk, theirs = visit(site).signs_in(admin, "/console/invitations/"), visit(site)
    desk.button("Create invitation").click()
    theirs.page.goto(desk.page.get_by_label("Invitation link").input_value())
    desk.page.reload()
    expect(desk.page.get_by_role("button", name="Revoke")).to_have_count(1)
    expect(desk.page.get_by_label("Invitation link")).to_have_count(0)

    theirs.page.get_by_label("Username").fill("newcomer")
    for field in theirs.page.locator("[type=password]").all():
        field.fill(admin.password)
    theirs.button("Create account").click()
    theirs.page.wait_for_url("**/staff/inbox/")

    with desk.page.expect_navigation():
        desk.page.get_by_role("link", name="Users").click()
    desk.page.get_by_label("Search people").fill("NEWCO")
    expect(desk.page.get_by_role("row")).to_have_count(2)
    assert "search=NEWCO" in desk.page.url
    desk.page.get_by_role("link", name="newcomer").click()
    desk.button("Deactivate").click()
    desk.button("Deactivate", desk.page.get_by_role("dialog")).click()
    expect(desk.button("Reactivate")).to_be_visible()
    theirs.page.reload()
    expect(theirs.button("Sign in")).to_be_visible()


def test_a_typed_key_outlasts_a_mistake_and_a_connection_test(visit, site, admin, model):
    desk = visit(site, **PHONE).signs_in(admin, "/console/model/")
    main = desk.page.get_by_role("region", name="Main model")
    model.will_say("I would rather chat.")
    desk.button("Test connection", main).click()
    expect(main.get_by_text("did not call the tool")).to_be_in_viewport()

    panel = desk.page.get_by_role("region", name="Fallback model")
    panel.get_by_label("Address").fill(model.url.replace("127.0.0.1", "localhost"))
    panel.get_by_label("API key").fill(KEY)
    desk.button("Save", panel).click()
    expect(panel).to_contain_text("This field is required.")

    model.will(Reply(calls=[call("look_up_parcel", number="58213")]), Reply("In Leeds."))
    panel.get_by_label("Model name").fill("second")
    desk.button("Test connection", panel).click()
    expect(panel).to_contain_text("It took the tool's result and replied.")
    desk.button("Save", panel).click()

    expect(panel).to_contain_text("Set in the console")
    expect(panel.get_by_label("API key")).to_be_empty()
    desk.page.once("dialog", lambda dialog: dialog.accept())
    desk.button("Remove", panel).click()
    expect(panel).to_contain_text("Not set")
