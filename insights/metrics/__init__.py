"""Prometheus metrics, computed from the database so that every process gives the same answer."""
