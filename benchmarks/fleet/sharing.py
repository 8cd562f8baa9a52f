"""What one web process learns, the other must too. Each check returns what it saw."""

import json
import threading
import time

from websockets.sync.client import connect

from benchmarks.faults import script
from benchmarks.fleet.fleet import PLACES, Fleet, expect
from tests.support.forms import Form
from tests.support.model import KEY
from tests.support.replies import Reply
from tests.support.site import wait_until

_SWITCHED_PROTOCOLS = 101


def customer_and_operator(fleet: Fleet) -> str:
    """Each has a socket on both processes, so whichever takes a message, one must cross."""
    operator, [first] = fleet.person("admin"), fleet.chats(1)
    sockets = [first, first.person.opens(first.id), *(operator.opens(first.id) for _ in range(2))]
    address = f"{fleet.proxy.url.replace('http', 'ws', 1)}/ws/inbox/"
    fleet.model.will_say("One moment.", hold=(hold := threading.Event()))
    first.says("Hello")
    for socket in sockets:
        socket.until("delta")  # A draft is not stored, so the sweep cannot have brought it.
    hold.set()
    first.until_ended()
    with connect(address, additional_headers=operator.headers, proxy=None) as inbox:
        first.post("handoff").raise_for_status()
        while first.id not in json.loads(inbox.recv(5))["data"]["changed"]:
            pass
    sockets[-1].post("claim").raise_for_status()
    slowest = 0.0
    for number, speaker in enumerate(sockets * 2):
        sent = time.monotonic()
        speaker.says(f"Line {number}")
        for socket in sockets:
            socket.until("message", text=f"Line {number}")
        slowest = max(slowest, time.monotonic() - sent)
    for socket in sockets:
        socket.hang_up()
    wait_until(lambda: len(fleet.proxy.answers(_SWITCHED_PROTOCOLS)) == len(sockets) + 1)
    served = fleet.proxy.answers(_SWITCHED_PROTOCOLS)[1:]
    expect(max(map(served.count, served)) == 2, f"The sockets were not spread: {served}")
    expect(slowest < 1, f"A line took {slowest:.1f} s, as if the sweep had brought it.")
    return f"the slowest of 8 lines reached all four sockets in {slowest * 1000:.0f} ms"


def publish_and_model_change(fleet: Fleet) -> str:
    admin, chats = fleet.pages(fleet.person("admin")), fleet.chats(2)
    for chat in chats:
        chat.asks("Hello")  # Each process has now compiled the old catalog.
    admin.headers["X-CSRFToken"] = admin.cookies["csrftoken"]
    edit = Form(admin, "/console/tools/pay/").values | {"description": "Newly published words."}
    admin.post("/console/tools/pay/", data=edit)
    admin.post("/console/review/", data=Form(admin, "/console/review/", "digest").values)
    for chat in chats:
        chat.asks("Hello again")
        expect("Newly published words." in fleet.model.prompt(), "A publish was not used at once.")
    newer = {"name": "newer", "base_url": fleet.model.url, "api_key": KEY}
    admin.submit("/console/model/main/", action="save", **newer)
    saved = time.monotonic()

    def both_have_used_it() -> bool:
        for chat in chats:
            chat.asks("And now?")
        time.sleep(0.2)
        return all("model=newer" in web.log() for web, _ in fleet.machines)

    wait_until(both_have_used_it, what="both processes to use the new model")
    return f"both used the publish at once, and the model in {time.monotonic() - saved:.1f} s"


def past_capacity(fleet: Fleet) -> str:
    chats, hold = fleet.chats(6 * PLACES), threading.Event()
    running, refused, queued = (chats[n * 2 * PLACES :][: 2 * PLACES] for n in range(3))
    fleet.model.otherwise = lambda _: Reply("At length.", hold=hold)
    for chat in running:
        chat.says("First").until("delta")
    for chat in refused:
        chat.says("Second")
    for chat in refused:
        chat.until_ended()
        expect("very busy" in "".join(chat.texts("notice")), f"Not told: {chat.frames}")
    for chat in queued:
        chat.says("Third").until("turn", state="running")
    hold.set()
    endings = [chat.until_ended() for chat in (*running, *queued)]
    fleet.model.otherwise = script.reply
    expect(set(endings) == {"done"}, f"The running and queued turns ended as {endings}.")
    return f"{len(running)} ran on, {len(queued)} waited their turn, {len(refused)} were told busy"
