"""The API for writing tools. It imports no models, so it can be used before Django is set up."""

from tools.declare import ToolContext, scene, tool
from tools.errors import ToolError
from tools.signature import Grounded

__all__ = ["Grounded", "ToolContext", "ToolError", "scene", "tool"]
