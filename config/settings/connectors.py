"""HTTP tools and MCP servers."""
