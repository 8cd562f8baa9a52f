"""A site's accent, turned into colours that stay readable on a light and on a dark page."""

Colour = tuple[int, ...]

_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
# `--raised` in static/css/tokens.css, and the way to move a colour to stand out from it.
_SURFACES = {"light": (_WHITE, _BLACK), "dark": ((26, 27, 33), _WHITE)}
_READABLE = 4.5  # WCAG 2 AA, for ordinary text.
_VISIBLE = 1.6


def palettes(accent: str) -> dict[str, dict[str, str]]:
    """For each scheme, the CSS custom properties that replace the product's own."""
    return {scheme: _palette(parse(accent), *ends) for scheme, ends in _SURFACES.items()}


def parse(colour: str) -> Colour:
    return tuple(bytes.fromhex(colour.removeprefix("#")))


def contrast(one: Colour, other: Colour) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _palette(accent: Colour, surface: Colour, away: Colour) -> dict[str, str]:
    fill = _moved(accent, away, until=_VISIBLE, against=surface)
    on_fill, opposite = (
        (_WHITE, _BLACK) if contrast(fill, _WHITE) >= _READABLE else (_BLACK, _WHITE)
    )
    soft = _mix(surface, fill, 0.12)
    colours = {
        "--accent": fill,
        "--accent-hover": _mix(fill, opposite, 0.12),
        "--on-accent": on_fill,
        "--accent-soft": soft,
        "--accent-ink": _moved(accent, away, until=_READABLE, against=soft),
    }
    return {name: f"#{bytes(colour).hex()}" for name, colour in colours.items()}


def _moved(colour: Colour, towards: Colour, *, until: float, against: Colour) -> Colour:
    steps = (_mix(colour, towards, step / 50) for step in range(51))
    return next(step for step in steps if contrast(step, against) >= until)


def _mix(colour: Colour, other: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))


def _luminance(colour: Colour) -> float:
    levels = (channel / 255 for channel in colour)
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in levels)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
