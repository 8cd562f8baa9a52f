class EmbedderError(Exception):
    """Its text says what to do about it, and is shown in the console."""
