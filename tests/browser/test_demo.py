import shlex
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.tab import PHONE
from tests.support.model import KEY
from tests.support.site import ROOT

pytestmark = pytest.mark.only("embedded")

NO_MODEL = {"HANDRAIL_MODEL": "", "OPENAI_BASE_URL": ""}
SMALL_MODEL = "small, slow, English-only demo model"


@pytest.fixture
def stand_in(tmp_path, model):
    """Options for a site whose local model is the scripted one."""
    command = shlex.join([sys.executable, str(ROOT / "tests/browser/stand_in_model.py")])
    program = tmp_path / "handrail"
    program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    program.chmod(0o755)
    return {"program": program, "STAND_IN_URL": model.url, "STAND_IN_KEY": KEY, **NO_MODEL}


def test_a_sample_customer_sees_their_order_change(visit, new_site, model):
    site = new_site(command="demo")
    assert "sample-customer" in site.log() and "/setup/" not in site.log()
    tab = visit(site).picks_account("sample-customer")
    order = tab.page.locator(".order", has_text="ORD-1005")
    expect(order).to_contain_text("Processing")
    expect(tab.page.get_by_text(SMALL_MODEL)).to_have_count(0)

    model.will_call("cancel_order", order_id="ORD-1005")
    model.will_say("It is cancelled.")
    tab.button("Cancel order ORD-1005").click()
    tab.button("Confirm").click()
    tab.sees_reply("It is cancelled.")
    expect(order).to_contain_text("Cancelled")

    phone = visit(site, **PHONE).picks_account("sample-customer")
    expect(phone.page.locator(".order").first).to_be_hidden()
    phone.button("Your orders").tap()
    expect(phone.page.locator(".order").first).to_be_in_viewport(ratio=1)


def test_a_message_sent_during_the_download_is_answered(visit, new_site, model, stand_in):
    site = new_site(command="demo", OPENAI_API_KEY="meant-for-a-provider", **stand_in)
    tab = visit(site).picks_account("sample-customer")
    expect(tab.page.get_by_role("progressbar")).to_have_attribute("value", "42")
    expect(tab.page.get_by_text(SMALL_MODEL)).to_be_visible()
    assert "Downloading the model: 42%" in site.log()
    tab.says("Good morning")
    expect(tab.sent).to_have_count(1)

    model.will_say("H")
    model.will_say("Good morning!")
    (site.folder / "downloaded").touch()

    tab.sees_reply("Good morning!")
    expect(tab.page.locator("#model-status")).to_have_count(0)
    warm_up, _first = model.requests
    assert warm_up["max_tokens"] == 1
    policies = [request["messages"][0]["content"].splitlines()[:-1] for request in model.requests]
    assert policies[0] == policies[1]
    assert site.web.end() == 0


def test_a_local_model_that_cannot_start_says_so(visit, new_site, tmp_path):
    (broken := tmp_path / "broken.gguf").write_text("not a model")
    site = new_site(command="demo", HANDRAIL_LOCAL_MODEL=str(broken), **NO_MODEL)

    tab = visit(site).picks_account("sample-customer")

    expect(tab.page.get_by_role("alert")).to_contain_text("The model could not start")
    assert "The model could not start" in site.log()


@pytest.mark.parametrize(
    ("unset", "missing"),
    [
        (["HANDRAIL_MODEL"], "needs HANDRAIL_MODEL"),
        (["OPENAI_BASE_URL", "OPENAI_API_KEY"], "needs OPENAI_API_KEY or OPENAI_BASE_URL"),
    ],
)
def test_half_a_model_is_refused_with_what_it_lacks(site, unset, missing):
    done = site.run("demo", "--port", "0", check=False, **dict.fromkeys(unset, ""))

    assert done.returncode == 1
    assert missing in done.stderr
