"""Stored runs: starting them, working them in Celery, and reading them."""
