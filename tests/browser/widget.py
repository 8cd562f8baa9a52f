"""The widget on a page of another site, driven as a person would."""

from tests.browser.tab import Tab


class Widget(Tab):
    def __init__(self, outer, url):
        super().__init__(outer.frame_locator("iframe"))
        self.outer = outer
        self.launcher = outer.locator("handrail-widget").get_by_role("button")
        self.problems = []
        outer.on("console", lambda line: self.problems.append(line.text))
        outer.goto(url)

    def opens(self):
        self.launcher.click()
        return self

    def evaluate(self, script):
        """Inside the frame, where the page's own scripts cannot reach."""
        return self.page.locator("body").evaluate(script)

    def stored(self):
        return self.evaluate("() => JSON.stringify([{...localStorage}, {...sessionStorage}])")

    def secret(self):
        return self.evaluate("() => import('/static/js/api.js').then((api) => api.bearer.secret)")
