"""The child process: llama.cpp's server, alive for as long as its standard input is open.

It is run by path and imports nothing of Handrail's. Its settings are one JSON line on standard
input, which keeps the key out of the process list.
"""

import json
import os
import sys
import threading

import xllamacpp

ERRORS_ONLY = 1
# Room for the prompts of all the shop's scenes, so changing scene does not read the tools again.
PROMPT_CACHE_MIB = 1024


def exit_with_parent() -> None:
    """The kernel closes the pipe however the parent ends, even under `kill -9`."""
    sys.stdin.buffer.read()
    os._exit(0)


def main() -> None:
    settings = json.loads(sys.stdin.buffer.readline())
    watcher = threading.Thread(target=exit_with_parent, daemon=True)
    watcher.start()

    params = xllamacpp.CommonParams()
    params.model.path = settings["weights"]
    params.model_alias = {settings["name"]}
    params.chat_template = settings["template"]
    params.hostnames = [settings["host"]]
    params.port = settings["port"]
    # The server allows every origin, so without a key any web page could use it.
    params.api_keys = [settings["key"]]
    params.ui = False
    params.endpoint_slots = False
    params.verbosity = ERRORS_ONLY
    params.n_ctx = settings["context_tokens"]
    params.n_parallel = 1
    params.cache_ram_mib = PROMPT_CACHE_MIB
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = thread_count()
    try:
        _server = xllamacpp.Server(params)  # It serves for as long as it is referenced.
    except Exception as error:
        # A normal exit would abort on the standard input lock that the watcher holds.
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    watcher.join()


def thread_count() -> int:
    """The cores this process may use. Past eight, memory bandwidth is the limit."""
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), 8)
    return min(os.cpu_count() or 1, 8)


if __name__ == "__main__":
    main()
