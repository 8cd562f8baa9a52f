"""Imports nothing, so that code which needs no database may use it too."""


def storable(text: str) -> str:
    """Replace the characters that a text column cannot hold: NUL and lone surrogates.

    Text that has none is not copied, which counts for a large result.
    """
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            text = text.encode(errors="replace").decode()
    return text.replace("\0", "\ufffd")
