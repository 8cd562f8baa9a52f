"""Eval runs and the publish check."""
