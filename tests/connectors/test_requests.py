"""What arguments can and cannot do to a request, and where a connection may lead."""

import json

import pytest
from pydantic import ValidationError

from tools.connectors.addresses import address_problem, is_reachable
from tools.connectors.http.requests import FORM, MULTIPART, build_request
from tools.connectors.specs import HttpConnector
from tools.errors import ToolError


def request(arguments, path="/a", method="GET", places=None, **fields):
    connector = HttpConnector(
        connection="c", method=method, path=path, arguments=places or {}, **fields
    )
    return build_request(connector, arguments, "https://api.test/v1/", {})


def target(*args, **kwargs):
    return request(*args, **kwargs).url.raw_path.decode()


@pytest.mark.parametrize(
    "value",
    [
        "",
        ".",
        "..",
        " ..",
        "..;",
        "../admin",
        "1/refund",
        "1\\x",
        "%2e%2e",
        "%252F",
        "a\nb",
        [],
        None,
    ],
)
def test_an_argument_cannot_leave_its_segment(value):
    with pytest.raises(ToolError, match="INVALID_ARGUMENTS"):
        request({"id": value}, "/orders/{id}/items")


@pytest.mark.parametrize(
    ("value", "sent"),
    [
        ("a?b=1#c", "a%3Fb%3D1%23c"),
        ("@other.test", "%40other.test"),
        ("订 单", "%E8%AE%A2%20%E5%8D%95"),
        (7.0, "7"),
    ],
)
def test_a_value_in_the_path_stays_text(value, sent):
    assert str(request({"id": value}, "/{id}").url) == f"https://api.test/v1/{sent}"


def test_slashes_can_be_allowed_but_never_climbing():
    places = {"id": {"to": "path", "slashes": True}}

    assert target({"id": "gid://a/1"}, "/{id}", places=places) == "/v1/gid%3A%2F%2Fa%2F1"
    with pytest.raises(ToolError, match="climb"):
        request({"id": "a/../b"}, "/{id}", places=places)


@pytest.mark.parametrize("value", ["a\r\nX-Admin: 1", "a\nb", "é"])
def test_an_argument_cannot_split_a_header(value):
    with pytest.raises(ToolError, match="one line"):
        request({"note": value}, places={"note": "header"})


def test_a_cookie_cannot_add_another():
    made = request({"pref": "a; session=b"}, places={"pref": "cookie"})

    assert made.headers["Cookie"] == "pref=a%3B%20session%3Db"


@pytest.mark.parametrize("key", ["customer_id", "Customer.Id", "customer_id[]", "view", "_method"])
def test_an_objects_keys_cannot_stand_in_for_other_parameters(key):
    with pytest.raises(ToolError, match="may not have a key"):
        request({"filter": {key: 2}, "customer_id": 1}, "/a?view=own")


@pytest.mark.parametrize(
    ("style", "value", "query"),
    [
        (None, [1, True], "q=1&q=true"),
        (None, {"a": 1, "b": "x&y"}, "a=1&b=x%26y"),
        (None, None, ""),
        (None, 0.0000001, "q=0.0000001"),
        ("comma", [1, 2], "q=1%2C2"),
        ("pipe", [1, 2], "q=1%7C2"),
        ("brackets", {"a": {"b": [5]}}, "q%5Ba%5D%5Bb%5D%5B0%5D=5"),
        ("json", {"a": 1}, "q=%7B%22a%22%3A1%7D"),
    ],
)
def test_query_styles(style, value, query):
    made = request({"q": value}, places={"q": {"to": "query", "style": style}})

    assert made.url.query.decode() == query


def test_bodies():
    given = {"id": 1, "n": 2.0, "note": None, "text": "é&"}

    assert json.loads(request(given, "/{id}", "POST").read()) == {
        "n": 2,
        "note": None,
        "text": "é&",
    }
    assert request(given, "/{id}", "POST", content_type=FORM).read() == b"n=2&text=%C3%A9%26"
    multipart = request(given, "/{id}", "POST", content_type=MULTIPART)
    assert 'name="text"\r\n\r\né&\r\n'.encode() in multipart.read()
    assert "boundary=" in multipart.headers["Content-Type"]
    assert request({"b": [1]}, method="PUT", places={"b": "whole_body"}).read() == b"[1]"
    assert request({}, method="POST").read() == b""


@pytest.mark.parametrize(
    "fields",
    [
        {"path": "//other.test/a"},
        {"path": "https://other.test/a"},
        {"path": "/a/%2e%2e/b"},
        {"path": "/a/{id"},
        {"arguments": {"h": {"to": "header", "name": "Host"}}},
        {"headers": {"Authorization": "Bearer in-an-export"}},
    ],
)
def test_a_template_cannot_leave_its_connection(fields):
    with pytest.raises(ValidationError):
        HttpConnector(**{"connection": "c", "method": "GET", "path": "/a"} | fields)


def test_private_addresses_are_reachable_and_special_ones_are_not():
    allowed = ["10.0.0.5", "127.0.0.1", "::1", "fd12::1", "203.0.113.9", "::ffff:10.0.0.5"]
    refused = [
        "169.254.1.1",
        "::ffff:169.254.1.1",
        "64:ff9b::a9fe:101",
        "2002:a9fe:101::",
        "fe80::1",
    ]
    refused += ["0.0.0.0", "::", "224.0.0.1", "255.255.255.255"]

    assert list(filter(is_reachable, allowed + refused)) == allowed


def test_an_address_is_http_with_no_credentials_or_query():
    bad = [
        "ftp://a.test",
        "a.test",
        "https://u:p@a.test",
        "https://a.test?k=1",
        "http://169.254.1.1",
    ]
    bad += ["https://{region}.a.test", "http://a.test:99999", "http://[::1"]

    assert [url for url in [*bad, "http://orders:8000/v1"] if address_problem(url)] == bad
