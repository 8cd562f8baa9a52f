"""Finding, explaining and exporting the traces of tool calls."""
