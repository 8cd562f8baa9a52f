"""Where conversations may be sent."""

from config import environment as env

MODEL_FROM_CONSOLE = env.choice("HANDRAIL_MODEL_FROM_CONSOLE", ("on", "off"), "on") == "on"
