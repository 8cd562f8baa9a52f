"""Tools that are one HTTP request."""
