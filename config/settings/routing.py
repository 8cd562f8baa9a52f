"""The router and its embedder."""
