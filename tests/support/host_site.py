"""Somebody else's site, on another origin, which embeds the widget as docs/widget.md says."""

import re
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import jwt

from tests.support.threaded_server import ThreadedServer

THEME = {"accent": "#4f52d9", "scheme": "auto", "position": "right"}


def token_for(key, secret, subject, **claims):
    return jwt.encode({"sub": subject, "aud": key, "exp": int(time.time()) + 300} | claims, secret)


class HostSite(ThreadedServer):
    """`customer` is who is signed in there. `tag` is the script tag on its page."""

    customer = key = secret = None
    tag = ""

    def __init__(self, hostname="localhost"):
        """Handrail is on 127.0.0.1, so the default is another site as well as another origin."""
        self._hostname = hostname

    def __enter__(self):
        host = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, kind, body = host._answer(self.path)
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.send_header("Cache-Control", "no-store")
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://{self._hostname}:{self._server.server_port}"
        return super().__enter__()

    def token(self):
        return token_for(self.key, self.secret, self.customer)

    def is_added_to(self, site, admin, **choices):
        """Through the console's form."""
        self._console = httpx2.Client(base_url=site.url, verify=False, follow_redirects=True)
        self._console.get("/login/")
        self._submit("/login/", username=admin.username, password=admin.password)
        fields = {"name": "Host", "origins": self.url, **THEME, **choices}
        page = self._submit("/console/widget/new/", **fields)
        self.key = page.url.path.split("/")[-2]
        self.secret = re.search(r"hws_[\w-]+", page.text)[0]
        self.embeds(site, 'data-token-url="/handrail-token"')
        return self

    def embeds(self, site, attributes):
        source = f"{site.url}/static/widget.js"
        self.tag = f'<script src="{source}" defer data-site="{self.key}" {attributes}></script>'

    def has_its_secret_revoked(self):
        self._submit(f"/console/widget/{self.key}/secret/", at_once="on")

    def _submit(self, path, **fields):
        fields["csrfmiddlewaretoken"] = self._console.cookies["csrftoken"]
        return self._console.post(path, data=fields).raise_for_status()

    def _answer(self, path):
        if path == "/handrail-token":
            return (200, "text/plain", self.token()) if self.customer else (401, "text/plain", "")
        viewport = '<meta name="viewport" content="width=device-width">'
        return 200, "text/html", f"<!doctype html>{viewport}<h1>Another site</h1>{self.tag}"
