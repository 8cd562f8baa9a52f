"""The description of the REST API. Paths come from the URLs, and inputs from their parsers."""
