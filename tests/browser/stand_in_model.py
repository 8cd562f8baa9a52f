"""`handrail`, with the scripted model in the local one's place, loading until a file appears."""

import os
import time
from pathlib import Path

from config.cli import main
from demo.local_model import LocalModel

real_environment = LocalModel.environment


def environment(model):
    return real_environment(model) | {
        "OPENAI_BASE_URL": os.environ["STAND_IN_URL"],
        "OPENAI_API_KEY": os.environ["STAND_IN_KEY"],
    }


def start(model, report):
    report("Downloading the model", 0.42)
    while not Path("downloaded").exists():
        time.sleep(0.05)


if __name__ == "__main__":
    LocalModel.environment, LocalModel.start = environment, start
    main()
