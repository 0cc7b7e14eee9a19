"""One split of a data set on the Hugging Face Hub.

`datasets.load_dataset` does not suit the lessons. It downloads all of a config's splits, so XNLI's 7 MB of
tests would bring fifteen training sets of 50 MB. It also makes several requests for each config on every run,
and Tatoeba's 112 would use up a class's rate limit. So a repository is listed once here, the Hub's client
downloads the files, and `datasets` reads them. The list names a commit, so no file is asked for twice.
"""

import io
import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import huggingface_hub as client
from datasets.data_files import ALL_DEFAULT_PATTERNS, FILES_TO_IGNORE, sanitize_patterns
from fsspec.utils import glob_translate
from huggingface_hub import constants
from huggingface_hub.errors import RepositoryNotFoundError
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_backoff
from tqdm import tqdm

from lib.engine.progress import progress
from lib.errors import InputError
from lib.files import write_json
from sentlab.core.places import cache_folder
from sentlab.data.catalogue import MissingData
from sentlab.data.formats import reader_of
from sentlab.readers.cells import some

CARD = "README.md"
TRY_AGAIN = (408, 429, 500, 502, 503, 504)


def _cause(error: BaseException) -> str:
    while error.__cause__ and not hasattr(error, "response"):  # the client's own wrappers say little
        error = error.__cause__
    if getattr(getattr(error, "response", None), "status_code", 0) == 429:
        return "too many requests from this address (HTTP 429). With HF_TOKEN set, the limit is your own"
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


@contextmanager
def _asking(repository: str, what: str, total: int, unit: str) -> Iterator[tqdm]:
    """A bar that also shows the client's waits. A failure is not `MissingData`, which a lesson may skip."""
    with progress(f"{repository}: {what}", total, unit=unit) as bar:
        bar.delay, bar.unit_scale = 0, unit == "B"
        bar.refresh()

        def show(record: logging.LogRecord) -> bool:
            bar.set_postfix_str(record.getMessage().rpartition("\n")[2])
            return False

        log = logging.getLogger(http_backoff.__module__)
        log.addFilter(show)
        try:
            yield bar
        except RepositoryNotFoundError as error:
            raise MissingData(f"The Hub has no data set {repository}, or none that you may read.") from error
        except Exception as error:  # the network's and the client's errors share no base class
            raise InputError(
                f"The Hub did not supply {repository}: {_cause(error)}. "
                "What has come is kept, so try again, or pass a data folder as --data."
            ) from error
        finally:
            log.removeFilter(show)


def _download(repository: str, commit: str, file: str, size: int) -> Path:
    options: dict[str, Any] = {"repo_type": "dataset", "revision": commit}
    if isinstance(kept := client.try_to_load_from_cache(repository, file, **options), str):
        return Path(kept)
    with _asking(repository, f"{file} ({tqdm.format_sizeof(size, 'B')})", size, "B") as bar:

        class Relay(tqdm):
            """The client may count one file on two bars."""

            def __init__(self, *_: Any, **__: Any) -> None:
                super().__init__(total=size, file=io.StringIO())

            def update(self, n: float | None = 1) -> None:
                super().update(n)
                bar.update(max(0, self.n - bar.n))

        return Path(client.hf_hub_download(repository, file, tqdm_class=Relay, **options))


def _listing(repository: str, path: Path) -> dict[str, Any]:
    """The commit, each file's size, and the configs that the card declares."""
    with suppress(OSError, ValueError):
        return dict(json.loads(path.read_bytes()))
    with _asking(repository, "listing its files", 1, "list"):
        answer = http_backoff(  # as `dataset_info`, which would not wait out a rate limit
            "GET",
            f"{constants.ENDPOINT}/api/datasets/{repository}",
            params={"blobs": True},
            headers=build_hf_headers(),
            timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
            retry_on_exceptions=(),
            retry_on_status_codes=TRY_AGAIN,
        )
        hf_raise_for_status(answer)
        facts = answer.json()
        commit, sizes = facts["sha"], {file["rfilename"]: file.get("size", 0) for file in facts["siblings"]}
    card = client.metadata_load(_download(repository, commit, CARD, sizes[CARD])) if CARD in sizes else None
    configs = {config.pop("config_name"): config for config in (card or {}).get("configs") or []}
    write_json(path, listing := {"commit": commit, "sizes": sizes, "configs": configs or {"default": {}}})
    return listing


def _splits(config: dict[str, Any], files: list[str]) -> dict[str, list[str]]:
    """Each split's files, as the card declares them, or else as `datasets` guesses from their names."""
    folder = Path(config.get("data_dir") or "")
    declared = config.get("data_files")
    for patterns in [sanitize_patterns(declared)] if declared else ALL_DEFAULT_PATTERNS:
        found = {}
        for split, globs in patterns.items():
            rules = [re.compile(glob_translate((folder / glob).as_posix())) for glob in globs]
            if matches := [file for rule in rules for file in filter(rule.match, files)]:
                found[str(split)] = list(dict.fromkeys(matches))
        if found:
            return found
    return {}


def split_files(repository: str, config: str, split: str) -> tuple[list[Path], dict[str, Any]]:
    """The split's files on this disk, and the card's options for reading them."""
    path = cache_folder() / "hub" / f"{repository}.json"
    listing = _listing(repository, path)
    sizes, configs = listing["sizes"], listing["configs"]
    tables = sorted(file for file in sizes if reader_of(file) and Path(file).name not in FILES_TO_IGNORE)
    splits = _splits(configs[config], tables) if config in configs else {}
    if split not in splits:
        path.unlink(missing_ok=True)  # a later commit may have it
        if config not in configs:
            raise MissingData(f"On the Hub, {repository} has no config {config}. It has {some(configs, 60)}.")
        has = some(splits, 60) or "no tables"
        raise MissingData(f"On the Hub, {repository} has no split {config}/{split}. It has {has}.")
    ours = "data_files", "data_dir", "default", "description", "features", "version"
    options = {name: value for name, value in configs[config].items() if name not in ours}
    return [_download(repository, listing["commit"], file, sizes[file]) for file in splits[split]], options
