"""What is wrong with the page on show, at each width and in each scheme."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from playwright.sync_api import Page

LOOKS: dict[str, tuple[int, int, Literal["light", "dark"]]] = {
    "desktop-light": (1280, 800, "light"),
    "desktop-dark": (1280, 800, "dark"),
    "phone-light": (360, 740, "light"),
    "phone-dark": (360, 740, "dark"),
}

_AXE = """async () => (await axe.run({ resultTypes: ["violations"], iframes: false })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .map(({ id, nodes }) => `${id} (${nodes.length}): ${nodes[0].html.slice(0, 160)}`)"""

# The frame is fixed and its parts scroll. Only these are meant to scroll sideways.
_SIDEWAYS = """() => [...document.querySelectorAll("html, body *:not(.scrolls, .tabs, pre, code)")]
  .filter((part) => part.scrollWidth > part.clientWidth + 1)
  .filter((part) => part.matches("html, .shell, .main")
    || ["auto", "scroll"].includes(getComputedStyle(part).overflowX))
  .map((part) => `scrolls sideways: ${part.cloneNode().outerHTML.slice(0, 100)}`)"""

_BELOW_THE_FOLD = """() => Math.max(0, ...[...document.querySelectorAll("html, .work")]
  .map((part) => part.scrollHeight - part.clientHeight))"""
_TALLEST = 2400


def faults(page: Page, look: str, picture: Path) -> Iterator[str]:
    width, height, scheme = LOOKS[look]
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.set_viewport_size({"width": width, "height": height})
    # axe cannot judge the contrast of what is scrolled out of sight.
    whole = min(height + page.evaluate(_BELOW_THE_FOLD), _TALLEST)
    page.set_viewport_size({"width": width, "height": whole})
    page.screenshot(path=picture)
    for frame in page.frames:
        yield from frame.evaluate(_SIDEWAYS)
        yield from frame.evaluate(_AXE)
