class LocalModelError(Exception):
    """The local model cannot start. The message names the cause and the fix."""
