"""Downloads from the Hugging Face hub, with progress and errors a newcomer can act on."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import HfApi, constants, errors, hf_hub_download
from huggingface_hub.file_download import repo_folder_name
from tqdm import tqdm

from demo.local_model.errors import LocalModelError
from demo.local_model.progress import Report

NETWORK_ERRORS = (httpx2.TransportError, errors.OfflineModeIsEnabled)


def download(repo: str, file: str, *, revision: str | None = None, report: Report) -> Path:
    with _explained(f"{repo}/{file}"):
        bar = _reporting_bar(file, report)
        return Path(hf_hub_download(repo, file, revision=revision, tqdm_class=bar))


def list_files(repo: str) -> list[str]:
    """The repository's files or, with no network, those that were downloaded before."""
    with _explained(repo):
        try:
            return HfApi().list_repo_files(repo)
        except NETWORK_ERRORS:
            if cached := _cached_files(repo):
                return cached
            raise


def _cached_files(repo: str) -> list[str]:
    folder = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=repo, repo_type="model"))
    return list(
        {
            path.relative_to(snapshot).as_posix()
            for snapshot in folder.glob("snapshots/*")
            for path in snapshot.rglob("*.gguf")
        }
    )


def _reporting_bar(file: str, report: Report) -> type[Any]:
    """The hub's only progress hook is a tqdm class. This one reports instead of drawing."""

    class ReportingBar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float = 1) -> None:
            self.n += n
            if self.total:
                sentence = f"Downloading {file} ({self.total / 1e6:,.0f} MB)"
                report(sentence, min(self.n / self.total, 1.0))

        # With these two, a Xet download shares one bar instead of opening a second.
        def update_transfer(self, n: float) -> None:
            """Bytes received are compressed, so only bytes written count as progress."""

        def set_transfer_postfix_str(self, text: str, refresh: bool = False) -> None:
            """The transfer speed is not shown."""

    return ReportingBar


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError as error:
        raise LocalModelError(
            f"{name} is gated. Accept its licence on the hub and set HF_TOKEN."
        ) from error
    except (
        errors.RepositoryNotFoundError,
        errors.RevisionNotFoundError,
        errors.RemoteEntryNotFoundError,
        errors.HFValidationError,
    ) as error:
        raise LocalModelError(
            f"There is no {name} on this machine or on the hub. Check the spelling of "
            "HANDRAIL_LOCAL_MODEL, and set HF_TOKEN if the repository is private."
        ) from error
    except (*NETWORK_ERRORS, errors.LocalEntryNotFoundError) as error:
        raise LocalModelError(
            f"The hub cannot be reached to download {name}. Check the network, HTTPS_PROXY and "
            "HF_HUB_OFFLINE, or set HANDRAIL_LOCAL_MODEL to a .gguf file on this machine."
        ) from error
    except (errors.HfHubHTTPError, errors.XetDownloadError) as error:
        raise LocalModelError(
            f"The hub did not deliver {name}. Try again later, or set HANDRAIL_LOCAL_MODEL to a "
            f".gguf file on this machine. It said: {error}"
        ) from error
