"""What can be told from the HANDRAIL_LOCAL_MODEL setting alone."""

import re
from pathlib import Path

DEFAULT_REPO = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
DEFAULT_REVISION = "31b70e2e869a7173562077fd711b654946d38674"


def is_smollm2(source: str | None) -> bool:
    """Whether `source` is a SmolLM2 safetensors repository, which we convert and template."""
    if source is None:
        return True
    matches = re.fullmatch(r"HuggingFaceTB/SmolLM2-[\d.]+[MB]-Instruct", source, re.IGNORECASE)
    return bool(matches) and not Path(source).exists()


def model_name(source: str | None) -> str:
    return Path(source or DEFAULT_REPO).name.removesuffix(".gguf") or "local"
