"""An OpenID Connect provider on loopback that refuses whatever a strict one would."""

import base64
import hashlib
import json
import secrets
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.threaded_server import ThreadedServer

CLIENT_ID, CLIENT_SECRET = "handrail", "a client secret"


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


class IdentityProvider(ThreadedServer):
    """Whoever arrives is `person`. `forged` replaces claims of the ID token, or its `key`."""

    def __init__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.redirect_uri, self.person, self.forged = "", {}, {}
        self._key, self._codes, self._tokens = new_key(), {}, {}

    def answer(self, path, given, headers):
        """A JSON document, or an address to redirect to."""
        match path:
            case "/.well-known/openid-configuration":
                names = ("authorization", "token", "userinfo")
                endpoints = {f"{name}_endpoint": f"{self.url}/{name}" for name in names}
                methods = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
                return {"issuer": self.url, "jwks_uri": f"{self.url}/keys", **endpoints, **methods}
            case "/keys":
                key = jwt.algorithms.ECAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
                return {"keys": [key | {"kid": "1", "alg": "ES256"}]}
            case "/authorization":
                return self._authorise(given)
            case "/token":
                return self._exchange(given)
            case "/userinfo":
                return self._tokens[headers["Authorization"].removeprefix("Bearer ")]
        raise LookupError(path)

    def _authorise(self, given):
        assert (given["client_id"], given["redirect_uri"]) == (CLIENT_ID, self.redirect_uri)
        assert (given["response_type"], given["code_challenge_method"]) == ("code", "S256")
        assert "openid" in given["scope"].split()
        assert min(len(given["state"]), len(given["nonce"])) >= 16
        self._codes[code := secrets.token_hex()] = (given, self.person)
        outcome = {"code": code} if self.person else {"error": "access_denied"}
        return f"{self.redirect_uri}?{urlencode(outcome | {'state': given['state']})}"

    def _exchange(self, given):
        asked, person = self._codes.pop(given["code"])
        proof = base64.urlsafe_b64encode(hashlib.sha256(given["code_verifier"].encode()).digest())
        assert proof.decode().rstrip("=") == asked["code_challenge"]
        assert (given["client_id"], given["client_secret"]) == (CLIENT_ID, CLIENT_SECRET)
        assert given["redirect_uri"] == self.redirect_uri
        claims = {"iss": self.url, "aud": CLIENT_ID, "exp": int(time.time()) + 60}
        claims |= {"sub": person["sub"], "nonce": asked["nonce"], **self.forged}
        key = claims.pop("key", self._key)
        self._tokens[access := secrets.token_hex()] = person
        signed = jwt.encode(claims, key, "ES256" if key else "none", {"kid": "1"})
        return {
            "access_token": access,
            "token_type": "Bearer",
            "id_token": claims["sub"] and signed,
        }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        try:
            given = dict(parse_qsl(body or address.query))
            status, answer = 200, self.server.provider.answer(address.path, given, self.headers)
        except (AssertionError, LookupError):
            status, answer = 400, {"error": "invalid_request"}
        self.send_response(302 if isinstance(answer, str) else status)
        if isinstance(answer, str):
            self.send_header("Location", answer)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET

    def log_message(self, *args):
        pass
