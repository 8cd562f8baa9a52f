"""The product's settings, cut off from whatever the developer's shell has set."""

import atexit
import os
import shutil
import tempfile

for _name in list(os.environ):
    if _name.startswith(("HANDRAIL_", "OPENAI_")) or _name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[_name]
_folder = tempfile.mkdtemp(prefix="handrail-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ.update(HANDRAIL_DATA_DIR=_folder, HANDRAIL_DEMO="1", HANDRAIL_EMBEDDER="off")

from config.settings import *  # noqa: E402, F403
from config.settings import DATABASES  # noqa: E402

# A file, because threads cannot share an in-memory database's transactions.
DATABASES["default"]["TEST"] = {"NAME": os.path.join(_folder, "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
