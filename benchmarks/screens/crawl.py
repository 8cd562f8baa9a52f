"""Finds one page of each kind, by following links."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from playwright.sync_api import Page

_LINKS = """() => [...document.querySelectorAll("a[href]:not([download])")]
  .map((link) => new URL(link.getAttribute("href"), location))
  .filter((url) => url.origin === location.origin)
  .map((url) => url.pathname + url.search)"""
_VARYING = re.compile(
    r"(?<=/)([0-9a-f-]{36}|\d+)(?=/)"
    r"|((?<=/tools/)|(?<=/connections/)|(?<=/requests/)|(?<=/widget/))(?!new/)[^/]+"
)
_FILE = re.compile(r"/export/|/result/|\.json$")


def kind_of(address: str) -> str:
    """`/console/versions/2/?page=3` is a `console-versions-x`."""
    path = _VARYING.sub("x", urlsplit(address).path)
    return path.strip("/").replace("/", "-") or "home"


def crawl(page: Page, starts: list[str], seen: set[str]) -> Iterator[tuple[str, int]]:
    """Each new kind of page and its status, while `page` shows it."""
    waiting = list(starts)
    for place, address in enumerate(waiting):
        kind = kind_of(address)
        if _FILE.search(urlsplit(address).path) or (kind in seen and place >= len(starts)):
            continue
        seen.add(kind)
        response = page.goto(address, wait_until="networkidle")
        assert response
        yield kind, response.status
        if kind == "demo-shop":
            page.locator("#ask").click()
            page.frame_locator("iframe").locator("#composer").wait_for()
            yield "widget", response.status
        waiting += page.evaluate(_LINKS)
