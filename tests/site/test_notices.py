import base64
import hmac
import json
import threading
import time
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller

from tests.support.servers import free_port
from tests.support.site import wait_until

SECRET = "a webhook secret for tests"


@pytest.fixture
def webhook():
    """Refuses the first delivery that it gets."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(500 if len(received) == 1 else 204)
            self.end_headers()

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", received
        server.shutdown()


@pytest.fixture
def mail():
    received = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            received.append((envelope.rcpt_tos, message_from_bytes(envelope.content)))
            return "250 OK"

    controller = Controller(Handler(), hostname="127.0.0.1", port=free_port())
    controller.start()
    yield f"smtp://127.0.0.1:{controller.port}", received
    controller.stop()


def test_staff_get_a_signed_webhook_and_an_email_for_each_kind(new_site, tries, webhook, mail):
    (url, posts), (smtp, emails) = webhook, mail
    site = new_site(
        HANDRAIL_WEBHOOK_URL=url,
        HANDRAIL_WEBHOOK_SECRET=SECRET,
        HANDRAIL_SMTP_URL=smtp,
        HANDRAIL_EMAIL_FROM="chat@example.com",
        HANDRAIL_BREAKER_FAULTS="1",
    )
    site.run("token", "op", "--role", "operator", "--email", "op@example.com")
    site.run("token", "boss", "--role", "admin", "--email", "boss@example.com")
    chat = site.person().starts()

    tries(chat, "refund_order", "My secret ORD-1042", order_id="ORD-1042", amount=5)
    tries(chat, "flaky_post", order_id="ORD-1042")
    chat.post("handoff")

    wait_until(lambda: len(posts) == 5 and len(emails) == 4)
    assert {json.loads(body)["type"] for _, body in posts[1:]} == {
        "call.awaiting_approval",
        "call.outcome_unknown",
        "breaker.opened",
        "conversation.handed_off",
    }
    assert len({headers["webhook-id"] for headers, _ in posts}) == 4
    for headers, body in posts:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        digest = hmac.digest(SECRET.encode(), signed, "sha256")
        assert headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
        assert b"secret" not in body
    [(to, waiting)] = [email for email in emails if "waiting" in email[1]["Subject"]]
    assert to == ["boss@example.com", "op@example.com"]
    assert f"{site.url}/staff/inbox/{chat.id}/" in waiting.get_payload()


def test_only_a_customer_who_has_left_is_emailed_and_only_once(new_site, mail):
    smtp, emails = mail
    site = new_site(
        HANDRAIL_SMTP_URL=smtp, HANDRAIL_EMAIL_FROM="chat@example.com", HANDRAIL_EMAIL_DELAY="1"
    )
    operator, here, gone = site.person("operator"), site.person(), site.person()
    for person, name in ((here, "here"), (gone, "gone")):
        site.run("token", person.username, "--email", f"{name}@example.com")
    for person in (here, gone):
        desk = operator.opens((chat := person.starts()).id)
        for action, text in (("claim", ""), ("messages", "Private"), ("messages", "words")):
            desk.post(action, text=text)
        if person is here:
            chat.post("read")

    wait_until(lambda: emails)
    time.sleep(2.5)
    [(to, email)] = emails
    assert to == ["gone@example.com"]
    assert chat.id in email.get_payload()
    assert "Private" not in email.get_payload()
