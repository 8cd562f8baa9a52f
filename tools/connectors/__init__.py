"""Tools that need no Python: HTTP requests, OpenAPI operations and MCP servers."""
