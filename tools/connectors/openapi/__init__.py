"""Reading OpenAPI 2.0, 3.0 and 3.1 documents as tools."""
