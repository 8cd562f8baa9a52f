"""What runs when a tool is called."""

from tools.catalog import Tool
from tools.registry import Implementation, registry


def code_for(tool: Tool) -> Implementation | None:
    return registry.tools.get(tool.name)
