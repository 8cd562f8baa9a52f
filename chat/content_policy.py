def policy(*, frame_ancestors: str = "'none'", frame_src: str = "'none'") -> str:
    """No inline script or style, nothing from another site, and unless a page says otherwise no
    framing, which could hide Confirm under a decoy."""
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        f"frame-src {frame_src}; frame-ancestors {frame_ancestors}"
    )
