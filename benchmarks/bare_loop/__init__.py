"""Handrail beside a bare tool-calling loop, on the demo's cases and one model."""
