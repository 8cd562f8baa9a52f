"""Finding an ONNX model's files in a folder or on the Hugging Face hub."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from django.utils.translation import gettext as _

from agent.routing.embedders.errors import EmbedderError

# Quantised weights come first: they run three to five times as fast.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


@dataclass(frozen=True)
class ModelFiles:
    weights: Path
    tokenizer: Path
    pooling: Path | None


def find_files(name: str) -> ModelFiles:
    folder = Path(os.path.expanduser(name))
    if folder.is_dir():
        files = _collect(lambda file: folder / file if (folder / file).is_file() else None)
    elif name.startswith(("/", ".", "~")):
        raise EmbedderError(_("There is no folder %(name)s.") % {"name": name})
    else:
        # What was downloaded before is used without asking the hub.
        files = _collect(partial(_downloaded, name)) or _download(name)
    if files is None:
        message = _("%(name)s does not hold both tokenizer.json and model.onnx.")
        raise EmbedderError(message % {"name": name})
    return files


def _collect(find: Callable[[str], Path | None]) -> ModelFiles | None:
    tokenizer = find("tokenizer.json")
    # Before the weights, so that a download which is cut short never looks complete.
    pooling = find("1_Pooling/config.json") if tokenizer else None
    weights = next(filter(None, map(find, _WEIGHTS)), None) if tokenizer else None
    return ModelFiles(weights, tokenizer, pooling) if weights and tokenizer else None


def _downloaded(name: str, file: str) -> Path | None:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, file, local_files_only=True))
    except (OSError, ValueError):
        return None


def _download(name: str) -> ModelFiles | None:
    import httpx2
    from huggingface_hub import HfApi, errors, hf_hub_download

    try:
        # Only listed files are asked for: a mirror may refuse any other, as if the hub were down.
        listed = HfApi().list_repo_files(name)
        return _collect(lambda file: Path(hf_hub_download(name, file)) if file in listed else None)
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        message = _("There is no %(name)s on this machine or on the hub.")
    except (OSError, httpx2.HTTPError):
        message = _(
            "%(name)s could not be downloaded. Check the network and that HF_HOME can be "
            "written to, or set HANDRAIL_EMBEDDER to a folder that holds the model."
        )
    raise EmbedderError(message % {"name": name})
