"""A small model served on this machine, so that the demo needs no API key.

Importing this package needs neither Django nor the optional extra.
"""

from demo.local_model.errors import LocalModelError
from demo.local_model.model import LocalModel

__all__ = ["LocalModel", "LocalModelError"]
