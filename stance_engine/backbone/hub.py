"""Finds a backbone on this machine, or downloads it. Only `download` touches the network."""

import io
import re
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stance_engine.backbone import fingerprints
from stance_engine.errors import EngineError
from stance_engine.settings import ACCURATE_BACKBONE, DEFAULT_BACKBONE, TRANSLATOR

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
TOKENIZER_OPTIONS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
# What older models have in place of tokenizer.json.
VOCABULARIES = ("vocab.txt", "vocab.json", "merges.txt", "spm.model", "sentencepiece.bpe.model")

DOWNLOAD_BYTES = {DEFAULT_BACKBONE: 377_531_135, ACCURATE_BACKBONE: 878_836_270}
_OTHER_BYTES = {
    TRANSLATOR: 992_775_267,
    "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33": 150_344_207,
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": 573_986_073,
    "google-bert/bert-base-uncased": 440_916_448,
    "sentence-transformers/all-MiniLM-L6-v2": 91_335_697,
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": 479_724_528,
}
HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Backbone:
    """A model on this machine. `revision` is its hub commit, or a fingerprint of a local folder."""

    name: str
    path: Path
    revision: str


def locate(name: str, revision: str | None = None) -> Backbone | None:
    """The model in a local folder or in the hub's cache, if all of it is there."""
    if folder := folder_of(name):
        files = CONFIG, WEIGHTS, *_tokenizer_among({file.name for file in folder.iterdir() if file.is_file()})
        current = fingerprints.of_contents([folder / file for file in files])
        if revision in (None, current):
            return Backbone(name, folder, current)
        older = fingerprints.of_starts(folder / CONFIG, folder / WEIGHTS)
        return Backbone(name, folder, older) if revision == older else None
    return None if _local_folder(name) or not HUB_NAME.fullmatch(name) else _cached(name, revision)


def folder_of(name: str) -> Path | None:
    """The local folder of this name, if it holds a model."""
    folder = _local_folder(name)
    return folder if folder and _is_complete(folder) else None


def download_size(name: str) -> int | None:
    """The download's size in bytes, where that is known without asking the hub."""
    return (DOWNLOAD_BYTES | _OTHER_BYTES).get(name)


def download(name: str, progress: Callable[[int, int | None], None], revision: str | None = None) -> Backbone:
    """The model, fetched first if it is not here. `progress` gets the bytes done and the total."""
    if found := locate(name, revision):
        return found
    if folder_of(name):
        raise EngineError(f"The model in {name} has changed since it was used. Train again.")
    if _local_folder(name):
        raise EngineError(f"The folder {name} is not a model: it needs {CONFIG}, {WEIGHTS} and a tokenizer.")
    if not HUB_NAME.fullmatch(name):
        raise EngineError(f"The model {name!r} is neither a folder nor the name of a Hugging Face model.")

    import httpx2
    from huggingface_hub import constants, errors, get_session

    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        get_session()
    except (ValueError, httpx2.InvalidURL):  # its message would show the proxy's password
        raise EngineError(
            f"The model {name} cannot be downloaded through this machine's proxy. Its address, in ALL_PROXY, "
            "HTTPS_PROXY or HTTP_PROXY, must start with http://, https://, socks5:// or socks5h://."
        ) from None
    try:
        commit = _fetch(name, revision, progress)
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.HFValidationError) as error:
        raise EngineError(f"Hugging Face has no public model {name} at {revision or 'main'}.") from error
    except errors.HfHubHTTPError as error:
        raise EngineError(
            f"Hugging Face refused the model {name} (HTTP {error.response.status_code}). "
            "Check its name, or try again later."
        ) from error
    except httpx2.ProxyError as error:
        raise _proxy_error(name) from error
    except (httpx2.HTTPError, errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError) as error:
        raise EngineError(
            f"The model {name} is not on this machine, and Hugging Face cannot be reached. "
            "Connect to the internet and try again, or use a folder that holds the model."
        ) from error
    except (OSError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise EngineError(f"The download of {name} failed: {cause}") from error
    except Exception as error:
        if type(error).__module__.startswith("socksio"):  # httpx2 does not wrap a proxy's malformed reply
            raise _proxy_error(name) from error
        raise
    if found := locate(name, commit):
        return found
    raise EngineError(f"The download of {name} is incomplete. Try again.")


def _proxy_error(name: str) -> EngineError:
    return EngineError(
        f"The model {name} is not on this machine, and the proxy does not connect to Hugging Face. "
        "Check the proxy's address and password, or use a folder that holds the model."
    )


def _fetch(name: str, revision: str | None, progress: Callable[[int, int | None], None]) -> str:
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from tqdm import tqdm

    info = HfApi().model_info(name, revision=revision, timeout=CONNECT_SECONDS)
    commit = str(info.sha)
    offered = {file.rfilename for file in info.siblings or []}
    tokenizer = _tokenizer_among(offered)
    if not tokenizer or not {CONFIG, WEIGHTS} <= offered:
        raise EngineError(f"The model {name} cannot be used: it needs {CONFIG}, {WEIGHTS} and a tokenizer.")
    # The weights come last, so that a model that has them is complete.
    files = [CONFIG, *(file for file in TOKENIZER_OPTIONS if file in offered), *tokenizer, WEIGHTS]
    sizes = [get_hf_file_metadata(hf_hub_url(name, file, revision=commit)).size or 0 for file in files]
    total = sum(sizes) if sizes[-1] else None
    finished = reported = size = 0

    class Reporter(tqdm):
        """The hub's client reports progress only to a tqdm class."""

        def __init__(self, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(**{**options, "file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            nonlocal reported
            self.n += n or 0
            # Xet has two bars for a file, one of bytes received and one of bytes written, which lags.
            reported = max(reported, finished + min(int(self.n), size or 2**63))
            progress(reported, total)

    _clear_leftovers(name)
    progress(0, total)
    for number, file in enumerate(files):
        size = sizes[number]
        path = hf_hub_download(name, file, revision=commit, tqdm_class=Reporter)
        finished += Path(path).stat().st_size
        progress(finished, total)
    return commit


def _clear_leftovers(name: str) -> None:
    """Each download has a file of its own, which stays if its process is killed and is never resumed."""
    from filelock import FileLock
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    cache, repository = Path(constants.HF_HUB_CACHE), repo_folder_name(repo_id=name, repo_type="model")
    for part in (cache / repository / "blobs").glob("*.incomplete"):
        # A download that is still going on holds this lock.
        lock = cache / ".locks" / repository / f"{part.name.partition('.')[0]}.lock"
        with suppress(OSError), FileLock(lock, blocking=False):
            part.unlink()


def _cached(name: str, revision: str | None) -> Backbone | None:
    # Imported here, so that a command that needs no model does not wait for it.
    from huggingface_hub import constants, errors
    from huggingface_hub.file_download import repo_folder_name, try_to_load_from_cache

    try:
        weights = try_to_load_from_cache(name, WEIGHTS, revision=revision)
    except errors.HFValidationError:
        return None
    folders = [Path(weights).parent] if isinstance(weights, str) else []
    if not revision:
        # The library finds "main" by a reference, which a download by commit does not leave.
        repository = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=name, repo_type="model"))
        folders += sorted(repository.glob("snapshots/*"), key=lambda path: -path.stat().st_mtime)
    return next((Backbone(name, folder, folder.name) for folder in folders if _is_complete(folder)), None)


def _local_folder(name: str) -> Path | None:
    try:
        folder = Path(name).expanduser()
        return folder.resolve() if name and folder.is_dir() else None
    except (OSError, RuntimeError):
        return None


def _is_complete(folder: Path) -> bool:
    has_tokenizer = any((folder / file).is_file() for file in (TOKENIZER, *VOCABULARIES))
    return has_tokenizer and (folder / CONFIG).is_file() and (folder / WEIGHTS).is_file()


def _tokenizer_among(files: Container[str]) -> list[str]:
    return [file for file in ((TOKENIZER,) if TOKENIZER in files else VOCABULARIES) if file in files]
