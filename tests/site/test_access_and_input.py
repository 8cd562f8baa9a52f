import httpx2
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect


def refused_socket(site, chat, query="", **options):
    address = f"ws://127.0.0.1:{site.web.port}/ws/conversations/{chat.id}/{query}"
    with pytest.raises(InvalidStatus) as refusal, connect(address, proxy=None, **options):
        pass
    return refusal.value.response.status_code


def test_another_customers_conversation_does_not_exist(site, chat):
    stranger = site.person()
    path = f"conversations/{chat.id}/"

    responses = [
        stranger.api.get(path),
        stranger.api.get(f"{path}events/"),
        stranger.api.post(f"{path}messages/", json={"text": "Hi"}),
        stranger.api.post(f"{path}stop/"),
    ]

    assert [(r.status_code, r.json()["code"]) for r in responses] == [(404, "not_found")] * 4
    assert refused_socket(site, chat, additional_headers=stranger.headers) == 404
    assert chat.stored_events() == []


def test_traces_are_for_staff(customer, chat):
    assert customer.api.get(f"calls/?conversation={chat.id}").status_code == 403


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}])
def test_a_missing_or_wrong_token_is_refused(site, chat, headers):
    response = httpx2.post(f"{site.url}/api/v1/conversations/", headers=headers)

    assert (response.status_code, set(response.json())) == (401, {"code", "message"})
    assert refused_socket(site, chat, additional_headers=headers) == 401


@pytest.mark.parametrize("origin", ["https://elsewhere.example", "http://127.0.0.1:1", "null"])
def test_a_socket_from_another_origin_is_refused(site, customer, chat, origin):
    assert refused_socket(site, chat, additional_headers=customer.headers, origin=origin) == 403


def test_an_unknown_host_is_refused_with_the_cure(customer):
    response = customer.api.get("conversations/", headers={"Host": "elsewhere.example"})

    assert response.status_code == 400
    assert "HANDRAIL_URL" in response.json()["message"]


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        (b'{"text": ""}', 400, "empty_message"),
        (b'{"text": " \\n\\u200b"}', 400, "empty_message"),
        (b'{"text": "%s"}' % (b"x" * 20_001), 400, "message_too_long"),
        (b'{"text": "%s"}' % (b"x" * 1_100_000), 413, "too_large"),
        (b'{"text": 5}', 400, "invalid_request"),
        (b"[]", 400, "invalid_request"),
        (b"", 400, "invalid_request"),
        (b'{"text": ', 400, "invalid_json"),
        (b'{"text": "\\ud800"}', 400, "invalid_json"),
        (b"\xff\xfe", 400, "invalid_json"),
        (b"[" * 100_000, 400, "invalid_json"),
    ],
    ids=range(11),
)
def test_a_bad_message_is_refused_by_name(customer, chat, body, status, code):
    response = customer.api.post(f"conversations/{chat.id}/messages/", content=body)

    assert (response.status_code, response.json()["code"]) == (status, code)
    assert chat.stored_events() == []


def test_bad_frames_leave_the_socket_working(model, chat):
    frames = ["{", "[]", '{"type": "other"}', '{"type": "message", "text": ""}', b"\x00"]
    for frame in frames:
        chat.socket.send(frame)
    codes = [chat.until("error")["code"] for _ in frames]

    assert codes == ["invalid_json", *["invalid_request"] * 2, "empty_message", "invalid_json"]
    model.will_say("NUL \0 too.")
    assert chat.asks("A NUL \0 is harmless") == "done"


def test_an_oversized_frame_closes_the_socket(chat):
    with pytest.raises(ConnectionClosed):
        chat.says("x" * 1_100_000).next()
    assert chat.stored_events() == []


def test_other_bad_requests_have_the_same_shape(site, customer, chat):
    responses = {
        "unknown_scene": customer.api.post("conversations/", json={"scene": "nope"}),
        "unknown_time_zone": customer.api.post("conversations/", json={"time_zone": "../etc"}),
        "invalid_request": customer.api.get(f"conversations/{chat.id}/events/?after=-1"),
        "not_found": customer.api.get("conversations/not-an-id/"),
        "method_not_allowed": customer.api.delete(f"conversations/{chat.id}/"),
    }

    assert [response.json()["code"] for response in responses.values()] == list(responses)
    assert refused_socket(site, chat, "?after=x", additional_headers=customer.headers) == 400


def test_messages_are_rate_limited_for_each_user(new_site, model):
    site = new_site(HANDRAIL_RATE_LIMIT="2/hour")
    hasty, other = site.person(), site.person()
    for person in (hasty, hasty, other):
        model.will_say("Hello.")
        assert person.starts().asks("Hi") == "done"

    refused = hasty.starts().post("messages", text="Hi")

    assert (refused.status_code, refused.json()["code"]) == (429, "rate_limited")
    assert 3500 < int(refused.headers["Retry-After"]) <= 3600
