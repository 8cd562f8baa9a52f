"""What must get through the proxy unharmed. Each check returns what it saw."""

import json

import httpx2

from benchmarks.fleet.fleet import Fleet, expect

_FAILURES_PER_ADDRESS = 30


def sizes_and_exports(fleet: Fleet) -> str:
    admin = fleet.pages(person := fleet.person("admin"))
    refused = person.api.post("conversations/", content=b" " * (2**20 + 1))
    expect(refused.json()["code"] == "too_large", "A large request got no answer of Handrail's.")
    upload = admin.post(
        "/console/evals/import/",
        files={"file": ("cases.jsonl", b" " * 20_000_000)},
        headers={"X-CSRFToken": admin.cookies["csrftoken"]},
    )
    expect(upload.status_code in (200, 400), f"An admin's 20 MB upload got {upload.status_code}.")
    export = admin.get("/console/traces/export/jsonl/").raise_for_status()
    exported = {json.loads(line)["trace_id"] for line in export.text.splitlines()}
    ran = {run.key for run in fleet.ledger.runs()}
    expect(ran and ran <= exported, "The export lacks calls that ran.")
    expect("content-length" not in export.headers, "The export was not streamed.")
    return f"a 20 MB upload reached its page, and an export streamed {len(exported)} calls"


def client_addresses(fleet: Fleet) -> str:
    def sign_in(address: str, number: int) -> int:
        transport = httpx2.HTTPTransport(local_address=address, verify=False)
        # What a client says of its own address must count for nothing.
        headers = {"Origin": fleet.proxy.url, "X-Forwarded-For": f"192.0.2.{number}"}
        with httpx2.Client(base_url=fleet.proxy.url, transport=transport, headers=headers) as web:
            web.get("/login/")
            form = {"username": f"nobody{number}", "password": "wrong"}
            form["csrfmiddlewaretoken"] = web.cookies["csrftoken"]
            return web.post("/login/", data=form).status_code

    tries = [sign_in("127.0.0.2", number) for number in range(_FAILURES_PER_ADDRESS + 1)]
    expect(tries.count(429) == 1 and tries[-1] == 429, f"One address was answered {tries}.")
    expect(sign_in("127.0.0.3", 0) != 429, "Another address shares the first one's limit.")
    return "failed sign-ins are counted by the client's address, across both processes"
