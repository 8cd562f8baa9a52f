"""A company's own API on loopback. It serves only the customer named in a valid assertion."""

import json
import re
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt

from tests.support.threaded_server import ThreadedServer

ASSERTION_SECRET = "what the shop and Handrail both know, and nobody else"
CONNECTION = "shop"

_ORDER_ID = {"name": "orderId", "in": "path", "required": True, "schema": {"type": "string"}}
_REASON = {"type": "object", "properties": {"reason": {"type": "string", "maxLength": 200}}}
_OK = {"200": {"description": "The order."}}
OPENAPI = {
    "openapi": "3.0.3",
    "info": {"title": "Shop", "version": "1", "description": "A customer's orders."},
    "paths": {
        "/orders": {
            "get": {"operationId": "listOrders", "summary": "List my orders", "responses": _OK}
        },
        "/orders/{orderId}": {
            "parameters": [_ORDER_ID],
            "get": {"operationId": "getOrder", "summary": "Get an order", "responses": _OK},
        },
        "/orders/{orderId}/cancel": {
            "parameters": [_ORDER_ID],
            "post": {
                "operationId": "cancelOrder",
                "summary": "Cancel an order",
                "requestBody": {"content": {"application/json": {"schema": _REASON}}},
                "responses": _OK,
            },
        },
    },
}


@dataclass
class Received:
    method: str
    target: str
    headers: object
    body: bytes


class ShopService(ThreadedServer):
    """`with ShopService() as shop`. Customer "alice" has order A-1001, and "bob" has B-2002."""

    def __init__(self, tls=None):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.shop = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        self.reset()

    def reset(self):
        self.requests = []
        self.writes = []
        """Each as {"customer", "order", "key", "body"}. A repeated key is recorded again."""
        self.orders = {
            "alice": {"A-1001": {"id": "A-1001", "item": "Kettle", "status": "paid"}},
            "bob": {"B-2002": {"id": "B-2002", "item": "Lamp", "status": "paid"}},
        }
        self._script = deque()

    def describe(self, folder):
        """Write the OpenAPI description, and return its path."""
        (path := folder / "shop-openapi.json").write_text(json.dumps(OPENAPI))
        return path

    def will_answer(self, status, body=b"", **headers):
        """Answer the next request so. A status of None hangs up; `body` may be a function."""
        self._script.append((status, body, headers))

    def answer(self, request):
        self.requests.append(request)
        if self._script:
            status, body, headers = self._script.popleft()
            return status, body(request) if callable(body) else body, headers
        return (*self._serve(request), {})

    def _serve(self, request):
        try:
            claims = jwt.decode(
                request.headers.get("Handrail-Assertion", ""),
                ASSERTION_SECRET,
                algorithms=["HS256"],
                audience=CONNECTION,
                issuer="handrail",
                options={"require": ["exp", "sub"]},
            )
        except jwt.InvalidTokenError as error:
            return 401, {"message": str(error)}
        orders = self.orders.get(claims["sub"], {})
        if (request.method, request.target) == ("GET", "/orders"):
            return 200, list(orders.values())
        found = re.fullmatch(r"/orders/([^/]+)(/cancel)?", request.target)
        if not found or found[1] not in orders or request.method != ("POST" if found[2] else "GET"):
            return 404, {"message": "You have no such order."}
        if found[2]:
            orders[found[1]]["status"] = "cancelled"
            key, body = request.headers["Idempotency-Key"], json.loads(request.body or "{}")
            self.writes.append(
                {"customer": claims["sub"], "order": found[1], "key": key, "body": body}
            )
        return 200, orders[found[1]]


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        """The product hangs up on purpose, at its deadline and on a reply that is too large."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Received(self.command, self.path, self.headers, sent)
        status, body, headers = self.server.shop.answer(request)
        if status is None:
            self.close_connection = True
            return
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        usual = {"Content_Type": "application/json", "Content_Length": len(body)}
        for name, value in (usual | headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _respond

    def log_message(self, *args):
        pass
