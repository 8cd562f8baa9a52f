"""Choosing a scene and a few tools for each message."""
