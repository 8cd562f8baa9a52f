"""Users of a running site, through its public API only."""

import json
import time

import httpx2
from websockets.sync.client import connect

PASSWORD = "a long test password"
ENDED = ("done", "stopped", "failed", "handed_off")


class Person:
    password = PASSWORD

    def __init__(self, url, username, token):
        self.url, self.username, self.token = url, username, token
        self.headers = {"Authorization": f"Bearer {token}"}
        self.api = httpx2.Client(
            base_url=f"{url}/api/v1/", headers=self.headers, timeout=30, verify=False
        )
        self._chats = []

    def close(self):
        self.api.close()
        for chat in self._chats:
            chat.hang_up()

    def starts(self, **fields):
        response = self.api.post("conversations/", json=fields)
        assert response.status_code == 201, response.text
        return self.opens(response.json()["id"])

    def opens(self, conversation_id, *, after=0, url=None):
        self._chats.append(Chat(self, conversation_id, after, url or self.url))
        return self._chats[-1]

    def decides(self, card, decision, **fields):
        body = {"decision": decision, **fields}
        return self.api.post(f"approvals/{card['id']}/decision/", json=body)

    def approves(self, card):
        return self.decides(card, "approve")

    def rejects(self, card):
        return self.decides(card, "reject")

    def traces(self, chat):
        return self.api.get("calls/", params={"conversation": chat.id}).json()["results"]


class Chat:
    """One socket on a conversation. It checks that events come once, in order, with no gap."""

    def __init__(self, person, conversation_id, after, url):
        self.person, self.id, self.seq, self._url = person, conversation_id, after, url
        self.frames = []
        self.reconnect()

    def reconnect(self):
        address = f"{self._url.replace('http', 'ws', 1)}/ws/conversations/{self.id}/"
        self._connection = connect(
            f"{address}?after={self.seq}",
            additional_headers=self.person.headers,
            proxy=None,
            max_size=None,
            max_queue=None,  # A full queue would stop it answering the server's pings.
            close_timeout=0.2,
        )
        self.socket = self._connection.__enter__()

    def hang_up(self):
        self._connection.__exit__(None, None, None)

    def post(self, action, **body):
        return self.person.api.post(f"conversations/{self.id}/{action}/", json=body)

    def says(self, text):
        self.socket.send(json.dumps({"type": "message", "text": text}))
        return self

    def asks(self, text):
        """Send a message, and return how its turn ended."""
        return self.says(text).until_ended()

    def next(self, seconds=30):
        frame = json.loads(self.socket.recv(timeout=seconds))
        if "seq" in frame:
            assert frame["seq"] == self.seq + 1, f"Event {frame['seq']} came after {self.seq}."
            self.seq += 1
        self.frames.append(frame)
        return frame

    def until(self, kind, seconds=30, **wanted):
        """The data of the next frame of this kind. A tuple means any of its values."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                frame = self.next(max(deadline - time.monotonic(), 0))
            except TimeoutError:
                raise AssertionError(f"No {kind} {wanted} after {self.frames[-8:]}") from None
            if frame["type"] == kind and all(
                frame["data"].get(key) in (value if isinstance(value, tuple) else (value,))
                for key, value in wanted.items()
            ):
                return frame["data"]

    def until_ended(self, seconds=30):
        return self.until("turn", seconds, state=ENDED)["state"]

    def until_card(self):
        return self.until("card", state="awaiting_user")

    def seen(self, kind):
        return [frame["data"] for frame in self.frames if frame["type"] == kind]

    def texts(self, role="assistant"):
        return [message["text"] for message in self.seen("message") if message["role"] == role]

    def card(self, card):
        """The card as last seen."""
        return [seen for seen in self.seen("card") if seen["id"] == card["id"]][-1]

    def stored_events(self):
        return self.person.api.get(f"conversations/{self.id}/events/").json()["events"]
