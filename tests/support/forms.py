"""Sending a page's form through Django's test client, with the fields that a browser would."""

from html.parser import HTMLParser


class Form(HTMLParser):
    """The values of the first form on the page that has this field."""

    def __init__(self, client, path, having="seen", response=None):
        super().__init__()
        self._client, self._path, self._forms, self._open = client, path, [], None
        self.feed((response or client.get(path)).text)
        self.values = next(form for form in self._forms if having in form)

    def send(self, path=None, **changes):
        """A value of None unticks a box."""
        values = {k: v for k, v in (self.values | changes).items() if v is not None}
        return self._client.post(path or self._path, values)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name = None if "disabled" in given else given.get("name")
        if tag == "form":
            self._forms.append({})
        elif tag == "input" and name:
            if given.get("type") not in ("checkbox", "radio") or "checked" in given:
                self._forms[-1].setdefault(name, []).append(given.get("value", self._bare(given)))
        elif tag in ("textarea", "select"):
            self._open = name and (tag, name)
        elif tag == "option" and self._open:
            self._forms[-1].setdefault(self._open[1], given.get("value", ""))
            if "selected" in given:
                self._forms[-1][self._open[1]] = given.get("value", "")

    def handle_data(self, text):
        if self._open and self._open[0] == "textarea":
            self._forms[-1][self._open[1]] = text.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag in ("textarea", "select"):
            self._open = None

    @staticmethod
    def _bare(given):
        return "on" if given.get("type") == "checkbox" else ""
