"""The chat inside another site."""
