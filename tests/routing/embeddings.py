"""An embeddings endpoint on loopback: a bag of words that also knows a few synonyms."""

import json
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_SYNONYMS = {"scrap": "cancel", "purchase": "order", "reimburse": "refund"}
_SIZE = 512


class EmbeddingsServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.texts, self.status, self.body = [], 200, None
        self.likeness = 0.0
        """What all vectors have in common, as they do with many real models."""
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *exception):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def vector(self, text):
        words = {_SYNONYMS.get(word, word) for word in re.findall(r"\w{4,}", text.lower())} or {""}
        vector = [0.0] * _SIZE
        for word in words:
            vector[zlib.crc32(word.encode()) % _SIZE] = len(words) ** -0.5
        return [*vector, self.likeness]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        server.answering.wait(30)
        server.texts += texts
        data = [{"index": at, "embedding": server.vector(text)} for at, text in enumerate(texts)]
        is_ours = (self.path, self.headers["Authorization"]) == ("/v1/embeddings", "Bearer sesame")
        self.send_response(server.status if is_ours and all(texts) else 400)
        self.end_headers()
        self.wfile.write(server.body or json.dumps({"data": data[::-1]}).encode())

    def log_message(self, *args):
        pass
