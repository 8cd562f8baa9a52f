"""The router and its embedder."""

from pathlib import Path

from config import environment as env

EMBEDDER = env.text("HANDRAIL_EMBEDDER", "Xenova/all-MiniLM-L6-v2")
"""A model on the hub, a folder, a model at `EMBEDDER_URL`, or `off`."""
if EMBEDDER.lower() == "off":
    EMBEDDER = ""
EMBEDDER_URL = env.url("HANDRAIL_EMBEDDER_URL")
EMBEDDER_API_KEY = env.text("HANDRAIL_EMBEDDER_API_KEY")
if EMBEDDER_URL and not env.text("HANDRAIL_EMBEDDER"):
    raise env.invalid("HANDRAIL_EMBEDDER", "the name of a model at HANDRAIL_EMBEDDER_URL")
VECTORS_DIR: Path | None = env.data_dir()
