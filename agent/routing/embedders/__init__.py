"""Turning text into vectors, on this machine or at an endpoint."""
