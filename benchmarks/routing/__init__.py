"""Routing quality and speed on public data, through `handrail route`."""
