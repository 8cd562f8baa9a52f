"""A site's pages, used through their forms but without a browser."""

import re

import httpx2


class Pages(httpx2.Client):
    def __init__(self, site, person=None):
        super().__init__(base_url=site.url, verify=False, timeout=60)
        self.get("/login/")
        if person:
            assert self.signs_in(person.username, person.password)

    def submit(self, path, **fields):
        return self.post(path, data=fields, headers={"X-CSRFToken": self.cookies["csrftoken"]})

    def signs_in(self, username, password):
        return self.submit("/login/", username=username, password=password).status_code == 302

    def page_of(self, username):
        """The address of a user's page in the console."""
        listing = self.get("/console/people/", params={"search": username}).text
        return re.search(rf'href="([^"]+)"><bdi>{re.escape(username)}<', listing)[1]
