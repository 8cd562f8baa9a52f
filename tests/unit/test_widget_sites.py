"""Setting a site up in the console, and the frame that results."""

import html
import itertools
import re
from types import SimpleNamespace

import pytest

from accounts.errors import Refusal
from accounts.models import AuditEntry, User
from chat.widget.models import Site
from chat.widget.origins import parse_origins
from chat.widget.palette import contrast, palettes, parse
from tests.support.host_site import THEME

FORM = {"name": "My Shop", "origins": "https://shop.example.com", **THEME}


@pytest.fixture
def console(client, db):
    client.force_login(User.objects.create(username="boss", role="admin"))
    return client


def test_origins_are_spelt_as_a_browser_sends_them():
    typed = "\ufeffHTTPS://Shop.Example.com:443/\r\n\r\nhttp://localhost:8000, https://straße.de"

    assert parse_origins(f"{typed} https://shop.example.com") == [
        "https://shop.example.com",
        "http://localhost:8000",
        "https://xn--strae-oqa.de",
    ]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (" ", "at least one"),
        ("shop.example.com", "not an origin"),
        ("*", "wildcard"),
        ("https://*.example.com", "wildcard"),
        ("https://a.example;script-src", "not an origin"),
        ("https://me@a.example", "not an origin"),
        ("https://a.example:99999", "not an origin"),
        ("http://[::1", "not an origin"),
        ("ftp://a.example", "not an origin"),
        ("https://a.example/cart", "whole origin can be allowed: https://a.example"),
        ("https://a.example " * 21, "at most 20"),
    ],
)
def test_what_is_not_an_origin_is_refused_by_name(typed, cause):
    with pytest.raises(Refusal, match=cause):
        parse_origins(typed)


def test_any_accent_gives_readable_text():
    for channels in itertools.product(range(0, 256, 51), repeat=3):
        for scheme, shown in palettes(f"#{bytes(channels).hex()}").items():
            shown = shown | {"page": {"light": "#ffffff", "dark": "#1a1b21"}[scheme]}
            pairs = [("--on-accent", "--accent"), ("--on-accent", "--accent-hover")]
            pairs += [("--accent-ink", "--accent-soft"), ("--accent-ink", "page")]
            assert min(contrast(parse(shown[a]), parse(shown[b])) for a, b in pairs) >= 4.5
    assert contrast(parse("#767676"), parse("#ffffff")) == pytest.approx(4.54, abs=0.01)


def test_the_secret_is_shown_once_and_the_example_signs_a_good_token(console, monkeypatch):
    first = console.post("/console/widget/new/", FORM, follow=True)
    site, path = Site.objects.get(), first.request["PATH_INFO"]

    assert site.secret in first.text
    assert site.secret not in console.get(path).text
    assert site.secret not in str([*AuditEntry.objects.values(), console.session.items()])
    assert not site.allows_visitors

    monkeypatch.setenv("HANDRAIL_SITE_SECRET", site.secret)
    example = re.search(r'id="python-example".*?>(.*?)</pre>', first.text, re.S)[1]
    exec(html.unescape(example), names := {})
    token = names["handrail_token"](SimpleNamespace(id=7, name="Ada"))
    assert "as <code>7</code>" in console.post(f"{path}check/", {"token": f"{token}\r\n"}).text


def test_a_refused_form_keeps_what_was_typed(console):
    answer = console.post("/console/widget/new/", FORM | {"accent": "red;}"})

    assert answer.status_code == 400
    assert "like #4f52d9" in answer.text
    assert FORM["origins"] + "</textarea>" in answer.text
    assert not Site.objects.exists()


def test_only_the_frame_may_be_framed_and_only_by_its_origins(console):
    console.post("/console/widget/new/", FORM)
    key = Site.objects.get().key

    frame = console.get(f"/widget/{key}/")

    assert frame["Content-Security-Policy"].endswith("frame-ancestors https://shop.example.com")
    assert "X-Frame-Options" not in frame
    assert not frame.cookies
    assert "boss" not in frame.text
    console.post(f"/console/widget/{key}/", FORM)  # With "enabled" not ticked.
    for path, status in {"/": 200, "/widget/chat/": 401, f"/widget/{key}/": 404}.items():
        page = console.get(path)
        assert (page.status_code, page["X-Frame-Options"]) == (status, "DENY")
        assert page["Content-Security-Policy"].endswith("frame-ancestors 'none'")
