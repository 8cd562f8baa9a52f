"""Plays real servers' recorded responses to Handrail, and prints what a customer would get.

The folder holds a `NAME.headers` and a `NAME.body` for each response.
"""

import argparse
import tempfile
from pathlib import Path

from tests.support.model import ScriptedModel
from tests.support.replies import Raw, Reply
from tests.support.site import Site


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recorded_streams")
    parser.add_argument("folder", type=Path)
    bodies = sorted(parser.parse_args().folder.glob("*.body"))
    with (
        ScriptedModel() as model,
        tempfile.TemporaryDirectory() as folder,
        Site(Path(folder), model) as site,
    ):
        staff = site.person("admin")
        for body in bodies:
            model.reset()
            status = int(body.with_suffix(".headers").read_text().split()[1])
            model.will(Raw([body.read_bytes()], status))
            model.otherwise = lambda request: Reply("(the next reply)")
            chat = site.person().starts()
            ending = chat.asks("track ORD-5519")
            calls = [(t["tool_name"], t["input_args"], t["error_code"]) for t in staff.traces(chat)]
            texts = [message["text"] for message in chat.seen("message")[1:]]
            print(f"{body.stem}: {ending} {texts} calls={calls} refused={model.faults}")


if __name__ == "__main__":
    main()
