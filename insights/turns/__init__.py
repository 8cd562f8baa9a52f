"""A turn as a timeline, and lists of turns."""
