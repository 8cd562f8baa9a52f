"""A browser tab, driven as a person would."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


class Tab:
    def __init__(self, page):
        self.page = page
        self.box = page.locator("#composer").get_by_role("textbox", name="Message")
        self.thread = page.locator("#thread")
        self.sent = page.locator("#log [data-role=user] .bubble")
        self.pending = page.locator("[data-pending]")
        self.replies = self.thread.locator(".prose")
        self.cards = page.get_by_role("article")
        self.conversations = page.locator("#conversations [data-title]")
        self.handoff = page.locator("#handoff")

    @property
    def conversation_id(self):
        return self.page.url.split("/")[-2]

    def card(self):
        """The only card, as the API's helpers take it."""
        return {"id": self.cards.get_attribute("id").removeprefix("card-")}

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def submits_password(self, username, password):
        self.page.get_by_label("Username").fill(username)
        self.page.get_by_label("Password").fill(password)
        with self.page.expect_navigation():
            self.button("Sign in").click()

    def signs_in(self, person, path="/"):
        self.page.goto(path)
        self.submits_password(person.username, person.password)
        return self

    def picks_account(self, username):
        self.page.goto("/")
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=username).click()
        return self

    def says(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def sees_reply(self, text):
        expect(self.page.locator("#log .prose").last).to_have_text(text)

    def duplicate(self):
        other = Tab(self.page.context.new_page())
        other.page.goto(self.page.url)
        return other
