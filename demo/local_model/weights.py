"""From the HANDRAIL_LOCAL_MODEL setting to a GGUF file on disk."""

import errno
import os
import re
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from demo.local_model import hub
from demo.local_model.convert import convert
from demo.local_model.errors import LocalModelError
from demo.local_model.progress import Report
from demo.local_model.source import DEFAULT_REPO, DEFAULT_REVISION, is_smollm2, model_name

HUB_NAME = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(?:/(?P<file>.+\.gguf))?")
SHARD = re.compile(r"(?P<stem>.+)-(?P<index>\d{5})-of-(?P<count>\d{5})\.gguf")
SMOLLM2_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
USUAL_QUANTIZATION = "q4_k_m"


def fetch_weights(source: str | None, report: Report) -> Path:
    try:
        if source is None or is_smollm2(source):
            return _converted(source or DEFAULT_REPO, report)
        return _on_disk(source) or _on_hub(source, report)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise LocalModelError(
                "The disk is full. The default model needs 5.3 GB. Free some space, or point "
                "HF_HOME and XDG_CACHE_HOME at a larger disk."
            ) from error
        raise LocalModelError(
            f"The model's files cannot be read or written ({error}). Check the folder's "
            "permissions and free space, or point HF_HOME and XDG_CACHE_HOME at another folder."
        ) from error


def choose_gguf(names: Iterable[str], *, place: str) -> str:
    """The one model among `names`, or the usual quantization when there are several."""
    models = sorted(
        name
        for name in names
        if name.endswith(".gguf") and "mmproj" not in name and name == _shards(name)[0]
    )
    if not models:
        raise LocalModelError(
            f"{place} holds no .gguf model. Set HANDRAIL_LOCAL_MODEL to a GGUF build of the "
            "model, or unset it for the default."
        )
    usual = [name for name in models if USUAL_QUANTIZATION in name.lower()]
    if len(candidates := usual or models) > 1:
        raise LocalModelError(
            f"{place} holds several models: {', '.join(candidates)}. Name one, as in "
            f"HANDRAIL_LOCAL_MODEL={place}/{candidates[0]}"
        )
    return candidates[0]


def _shards(name: str) -> list[str]:
    """Every file of a split model. llama.cpp is given the first and finds the rest."""
    if not (shard := SHARD.fullmatch(name)):
        return [name]
    count = shard["count"]
    return [f"{shard['stem']}-{n:05}-of-{count}.gguf" for n in range(1, int(count) + 1)] or [name]


def _on_disk(source: str) -> Path | None:
    path = Path(os.path.expanduser(source)).absolute()  # Path.expanduser raises on "~typo".
    if path.is_dir():
        return path / choose_gguf((child.name for child in path.iterdir()), place=str(path))
    return path if path.is_file() else None


def _on_hub(source: str, report: Report) -> Path:
    if not (name := HUB_NAME.fullmatch(source)) or name["repo"].endswith(".gguf"):
        raise LocalModelError(
            f"There is no file or folder {source}. Set HANDRAIL_LOCAL_MODEL to a .gguf file, a "
            "folder holding one, owner/repo or owner/repo/file.gguf."
        )
    repo = name["repo"]
    report(f"Looking for {source}", None)
    file = name["file"] or choose_gguf(hub.list_files(repo), place=repo)
    paths = [hub.download(repo, shard, report=report) for shard in _shards(file)]
    return paths[0]


def _converted(repo: str, report: Report) -> Path:
    revision = DEFAULT_REVISION if repo == DEFAULT_REPO else None
    folder = user_cache_path("handrail", appauthor=False) / "models"
    target = folder / f"{model_name(repo)}-{(revision or 'main')[:12]}-Q8_0.gguf"
    if target.exists():
        return target
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(target.with_suffix(".lock"), timeout=0.5)
    while True:
        try:
            with lock:
                if not target.exists():
                    report(f"Looking for {repo}", None)
                    files = {
                        name: hub.download(repo, name, revision=revision, report=report)
                        for name in SMOLLM2_FILES
                    }
                    convert(files["model.safetensors"].parent, target, report)
                return target
        except Timeout:
            report("Waiting for another Handrail to prepare the model", None)
