"""Database plumbing that every other package shares. It holds no rules and no tables."""
