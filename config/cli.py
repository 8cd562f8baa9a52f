"""The `handrail` command: Django's own, with our settings and plain errors."""

import os
import secrets
import sys
from importlib import metadata

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

from config import environment
from storage.stack import with_room

USAGE = """\
usage: handrail COMMAND [--help]

  demo        run the example shop, on a local model if no other is set
  serve       run the web server
  worker      run a Celery worker, beside `serve` in production
  token       create a user if needed, and print an API token
  catalog     import, export or lint tools and scenes, or switch a tool off
  connection  give a connected service its credentials
  route       show the scene and tools that messages would get
  eval        run eval cases
  user        export or erase all that is held about a customer
  backup      copy the embedded set-up's data, even while it is serving
  restored    after restoring a backup, keep writes from being done twice
  replay      put recorded conversations through the gate

Any other word is a Django management command; `handrail help` lists them."""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"]):
        print(USAGE)
        return
    if arguments == ["--version"]:
        print(metadata.version("handrail"))
        return
    # Last, so that tool modules are found here but a stray `config.py` shadows nothing.
    sys.path.append(os.getcwd())
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    try:
        with_room(_set_up, arguments)
        with_room(execute_from_command_line, ["handrail", *arguments])
    except ImproperlyConfigured as error:
        sys.exit(f"handrail: {error}")
    except OperationalError as error:
        sys.exit(f"handrail: the database cannot be used: {error}")


def _set_up(arguments: list[str]) -> None:
    if arguments[0] == "demo":
        os.environ["HANDRAIL_DEMO"] = "1"
        # Its own folder by default, so that sample accounts never land in a real site.
        os.environ["HANDRAIL_DATA_DIR"] = str(environment.data_dir("handrail-demo"))
    if any(argument.partition("=")[0] == "--catalog" for argument in arguments):
        # Such a command stores nothing, so it needs no database, folder or lasting key.
        os.environ.update(DATABASE_URL="", REDIS_URL="", HANDRAIL_SECRET_KEY=secrets.token_hex())
    elif settings.EMBEDDED:
        environment.create_data_dir()
    django.setup()
