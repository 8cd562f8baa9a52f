"""Sending a notice to the deployment's webhook, signed as Standard Webhooks describes."""

import base64
import hmac
import time

import httpx2
import orjson
from django.conf import settings

from accounts.models import OutgoingNotice


def send_webhook(notice: OutgoingNotice, url: str) -> None:
    """`url` is the page where staff can act on it."""
    created = notice.created_at.isoformat()
    body = orjson.dumps(
        {"type": notice.topic, "timestamp": created, "data": notice.data | {"url": url}}
    )
    message_id, timestamp = str(notice.id), str(int(time.time()))
    signed = f"{message_id}.{timestamp}.".encode() + body
    signature = base64.b64encode(hmac.digest(settings.WEBHOOK_KEY, signed, "sha256")).decode()
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{signature}",
    }
    # Streamed so that the answer's body, whatever its size, is never read.
    with httpx2.stream(
        "POST", settings.WEBHOOK_URL, content=body, headers=headers, timeout=10
    ) as answer:
        if not answer.is_success:
            raise OSError(f"The webhook answered {answer.status_code}.")
