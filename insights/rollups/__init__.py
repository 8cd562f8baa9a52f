"""Exact counts over any period, kept up in the background so that no turn pays for them."""
