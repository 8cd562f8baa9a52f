import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import BrowserContext, sync_playwright

from benchmarks.screens import furnishing
from benchmarks.screens.checks import LOOKS, faults
from benchmarks.screens.crawl import crawl
from tests.browser.tab import Tab
from tests.support.model import ScriptedModel
from tests.support.replies import Reply
from tests.support.site import Site

_FIRST_PAGES = {
    None: ["/login/", "/api/", "/demo/shop/"],
    "sample-customer": ["/"],
    "sample-admin": ["/console/"],
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.screens")
    parser.add_argument("axe", type=Path, help="the path of axe.min.js")
    parser.add_argument("pictures", type=Path, help="a folder for the screenshots")
    parser.add_argument("--language", default="en", help="the browser's, such as zh-CN")
    parser.add_argument("--looks", nargs="+", choices=LOOKS, default=list(LOOKS))
    options = parser.parse_args()
    options.pictures.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedModel() as model,
        Site(Path(folder), model, command="demo") as site,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        model.otherwise = lambda _request: Reply("Very well.")
        tab = Tab(browser.new_page(base_url=site.url))
        furnishing.propose_a_card(tab.picks_account("sample-customer"), model)
        cookies = {None: [], "sample-customer": tab.page.context.cookies()}
        tab.page.context.clear_cookies()
        furnishing.import_tools(tab.picks_account("sample-admin"), Path(folder))
        furnishing.run_evals(tab)
        cookies["sample-admin"] = tab.page.context.cookies()
        tab.page.close()

        context = browser.new_context(base_url=site.url, locale=options.language)
        context.add_init_script(path=options.axe)
        seen: set[str] = set()
        found = 0
        for account, starts in _FIRST_PAGES.items():
            context.add_cookies(cookies[account])
            for fault in _review(context, starts, seen, options):
                print(fault, flush=True)
                found += 1
    print(
        f"{len(seen)} kinds of page and the widget, in {len(options.looks)} looks: {found} faults"
    )
    sys.exit(1 if found else 0)


def _review(
    context: BrowserContext, starts: list[str], seen: set[str], options: argparse.Namespace
) -> Iterator[str]:
    with context.new_page() as page:
        for kind, status in crawl(page, starts, seen):
            if status != 200:
                yield f"{kind}: answered {status}"
            for look in options.looks:
                picture = options.pictures / f"{kind}.{look}.png"
                yield from (f"{kind}, {look}: {fault}" for fault in faults(page, look, picture))


main()
