"""Opens every kind of page in the demo, photographs it, and checks it with axe-core."""
