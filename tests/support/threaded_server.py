import threading


class ThreadedServer:
    """Runs the subclass's `_server` for the length of a `with` block."""

    def __enter__(self):
        # Stopping waits for the next poll, which by default is half a second away.
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()
