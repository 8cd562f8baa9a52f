"""The OpenAPI description names every route, and real answers fit it."""

import re

import httpx2
import pytest
from django.urls import resolve
from jsonschema import Draft202012Validator, FormatChecker

from admin_console.integrations.openapi.document import BASE, api_routes, openapi_document
from tests.support.host_site import HostSite

SAMPLE_ID = "00000000-0000-4000-8000-000000000000"


def operations_of(document):
    return {
        operation["operationId"]: (method, path, operation)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }


def closed(node):
    """The same schemas, except that a field which they leave out is an error."""
    if isinstance(node, list):
        return [closed(item) for item in node]
    if not isinstance(node, dict):
        return node
    shut = {"additionalProperties": False} if node.get("type") == "object" else {}
    return shut | {key: closed(value) for key, value in node.items()}


def test_every_route_and_method_is_described():
    served = set()
    for _name, route in api_routes():
        view = resolve(re.sub(r"<.*?>", SAMPLE_ID, route)).func
        path = re.sub(r"<\w+:(\w+)>", r"{\1}", route).removeprefix(BASE)
        served |= {(method, path) for method in view.cls.http_method_names if method != "options"}

    described = operations_of(openapi_document("http://testserver")).values()

    assert {(method, path) for method, path, _operation in described} == served


def test_the_schemas_are_valid_and_the_page_links_to_each(client):
    document, page = client.get("/api/v1/openapi.json"), client.get("/api/").text
    schemas = document.json()["components"]["schemas"]

    for schema in schemas.values():
        Draft202012Validator.check_schema(schema)
    assert set(re.findall(r'"#/components/schemas/(.*?)"', document.text)) == set(schemas)
    targets = set(re.findall(r' id="(.*?)"', page))
    assert set(operations_of(document.json())) < set(re.findall(r'href="#(.*?)"', page)) <= targets


class Caller:
    """Makes each request from the description, and holds both directions against it."""

    def __init__(self, site):
        self.document = httpx2.get(f"{site.url}/api/v1/openapi.json", verify=False).json()
        self.operations, self.succeeded, self.ids = operations_of(self.document), set(), {}

    def __call__(self, person, name, body=None, *, expect=None, **query):
        method, path, operation = self.operations[name]
        known = {parameter["name"]: parameter["schema"] for parameter in operation["parameters"]}
        for key, value in query.items():
            Draft202012Validator(known[key]).validate(value)
        if body and not expect:
            self.fits(body, operation["requestBody"])
        server = self.document["servers"][0]["url"]
        headers = {"Origin": server.removesuffix(BASE)}
        answer = person.api.request(
            method, server + path.format_map(self.ids), json=body, params=query, headers=headers
        )
        status = str(expect or next(iter(operation["responses"])))
        assert str(answer.status_code) == status, answer.text
        self.fits(answer.json(), operation["responses"][status])
        self.succeeded |= set() if expect else {name}
        return answer.json()

    def fits(self, value, part):
        schema = part["content"]["application/json"]["schema"]
        whole = schema | {"components": closed(self.document["components"])}
        Draft202012Validator(whole, format_checker=FormatChecker()).validate(value)


@pytest.mark.only("embedded")
def test_a_real_answer_of_every_operation_fits(site, model, customer, admin):
    call = Caller(site)

    def card_for(tool, **arguments):
        model.will_call(tool, **arguments)
        model.will_say("Very well.")
        call(customer, "sendMessage", {"text": "About ORD-1001.", "client_id": f"{chat.seq}"})
        call.ids["call_id"] = chat.until_card()["id"]

    call.ids["conversation_id"] = call(customer, "startConversation", {"time_zone": "UTC"})["id"]
    chat = customer.opens(call.ids["conversation_id"])
    model.will_call("get_order", order_id="ORD-4040")
    model.will_call("no_such_tool")
    model.will_call("list_orders")
    model.will_say("Which one?")
    chat.asks("Where is ORD-4040?")
    card_for("cancel_order", order_id="ORD-1001")
    call(customer, "decideCard", {"decision": "maybe"}, expect=400)
    call(customer, "stopTurn")
    call(customer, "stopTurn", expect=409)
    call(customer, "offerAgain")
    call.ids["call_id"] = chat.until_card()["id"]
    call(customer, "decideCard", {"decision": "approve"})
    chat.until_ended()
    card_for("refund_order", order_id="ORD-1001", amount=5)
    call(customer, "decideCard", {"decision": "approve", "revision": 0})
    chat.until_ended()
    assert call(admin, "listApprovals", page=1)["results"]
    call(customer, "listApprovals", expect=403)
    card_for("late_write", seconds=60)
    call(customer, "decideCard", {"decision": "approve"})
    chat.until_ended()
    assert call(admin, "searchCalls", state=["unknown"])["results"]
    call(admin, "settleCall", {"outcome": "failed"})

    model.will_say("Noted.")
    chat.asks("Remember that I prefer mornings.")
    call.ids["memory_id"] = call(customer, "listMemories")["results"][0]["id"]
    call(customer, "forgetMemory")
    call(customer, "forgetMemory", expect=404)
    call(customer, "forgetAllMemories")

    call(customer, "askForPerson")
    call(customer, "release")
    call(admin, "claim")
    call(admin, "addNote", {"text": "Looking."})
    call(admin, "callTool", {"tool": "list_orders"})
    call(admin, "reassign", {"to": ""})
    assert call(admin, "listInbox", queue="waiting")["results"]
    call(admin, "claim")
    call(admin, "resolve")
    assert call(admin, "searchCalls", conversation=chat.id, has_card=True)["results"]
    assert call(admin, "searchCalls", limit=1)["next"]
    for name in "getOverview listTools getCall listAudit getDescription".split():
        call(admin, name)
    for name in "listConversations getConversation listEvents markRead getModelStatus".split():
        call(customer, name)
    call(customer, "exportOwnData")

    with HostSite() as host:
        host.is_added_to(site, admin).customer = "described"
        call.ids["site_key"] = host.key
        assert call(customer, "openWidgetSession", {"token": host.token()})["session"]
        call(customer, "endWidgetSession")

    assert call.succeeded == set(call.operations)
