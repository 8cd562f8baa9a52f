"""Tools on MCP servers. Only `sessions` imports the SDK, which is slow to load."""
