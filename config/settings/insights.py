"""Metrics, spans and cost."""
