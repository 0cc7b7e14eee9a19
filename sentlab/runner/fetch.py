"""`sentlab fetch`: the notebooks' data and models in one folder, for use with no network."""

import shutil
import sys
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pooch
import pyarrow as pa
import pyarrow.parquet as pq

from lib.errors import InputError
from lib.files import atomic, write_bytes, write_json
from lib.folders.pretrained import MODEL_FILES, locate
from sentlab.core.notebooks import find, lessons
from sentlab.data import formats, location, publishers
from sentlab.data.catalogue import CATALOGUE, MissingData, Split
from sentlab.data.source import Data, advice, checked, from_hub
from sentlab.readers.cells import some
from sentlab.studies import needs

DOWNLOADS = ".downloads"
PATIENCE = 3  # sets in a row, or splits of one set, that may fail before the rest are not tried
WEIGHTS = ".safetensors"


def _facts(path: Path) -> dict[str, object]:
    return {"bytes": path.stat().st_size, "sha256": pooch.file_hash(str(path))}


class Folder:
    """Its manifest lists each finished item's files with their sizes and checksums."""

    def __init__(self, root: Path, sample: bool) -> None:
        self.root, self.sample, self.items = root, sample, location.fetched(root).get("items", {})
        self.failures: dict[str, str] = {}

    def _spoilt(self, item: str) -> list[Path]:
        files = {self.root / name: facts for name, facts in self.items.get(item, {}).items()}
        return [path for path, facts in files.items() if not path.is_file() or _facts(path) != facts]

    def get(self, item: str, write: Callable[[Path], object]) -> bool:
        """`write(path)` unless the item is there and whole. A file that the user put there stays."""
        path, spoilt = self.root / item, self._spoilt(item)
        if not spoilt and (item in self.items or path.is_file()):
            return True
        for changed in filter(Path.is_file, spoilt):  # it may be an edit, and not damage
            changed.replace(changed.with_name(f"{changed.name}.changed"))
            print(f"{changed} differs from its checksum, and is kept as .changed.", file=sys.stderr)
        try:
            write(path)
        except Exception as error:  # the network, archives and tables fail in many ways
            cause = str(error.__cause__ or error).strip().partition("\n")[0][:200]
            self.failures[item] = str(error) if isinstance(error, InputError) else cause
            return False
        files = [path] if path.is_file() else sorted(path.rglob("*"))
        ours = [file for file in files if file.is_file() and file.suffix not in (".changed", ".part")]
        self.items[item] = {file.relative_to(self.root).as_posix(): _facts(file) for file in ours}
        write_json(
            self.root / location.MANIFEST,
            {"format": location.FORMAT, "items": self.items, "sample": self.sample},
        )
        print(f"{self.megabytes(item):>9,.1f} MB  {item}", file=sys.stderr, flush=True)
        return True

    def megabytes(self, *items: str) -> float:
        return sum(facts["bytes"] for item in items for facts in self.items[item].values()) / 1e6


def _copy(source: Path, target: Path) -> None:
    with atomic(target) as scratch:
        shutil.copyfile(source, scratch)


def _model(name: str | Path, weights: bool, target: Path) -> None:
    source = locate(name)
    for file in source.rglob("*"):
        inside = file.relative_to(source)
        wanted = any(map(inside.match, MODEL_FILES)) and (weights or file.suffix != WEIGHTS)
        if wanted and inside.parts[0] not in ("onnx", "openvino"):
            _copy(file, target / inside)


def _split(name: str, config: str, split: str, target: Path) -> None:
    entry, downloads = CATALOGUE[name], target.parents[2] / DOWNLOADS
    try:
        table = (
            from_hub(name, config, split) if entry.hub else publishers.table(name, config, split, downloads)
        )
        checked(table, name, f"{name}/{config}/{split}")
    except (ValueError, KeyError, zipfile.BadZipFile):
        shutil.rmtree(downloads, ignore_errors=True)  # an error page, perhaps, which must not be kept
        raise
    if not (described := target.parents[1] / "source.json").exists():
        note = publishers.NOTES.get(name, "")
        facts = {"hub": entry.hub, "complete": not note, "note": note, "credit": entry.credit}
        write_json(described, {"format": location.FORMAT, **facts})
    formats.write(pa.Table.from_pandas(table, preserve_index=False), target)


def _bucc(target: Path) -> None:
    write_bytes(target, publishers.bucc_file(target.name, target.parents[1] / DOWNLOADS))


def _item(split: Split) -> str:
    return "/".join(split) + ".parquet"


def _get_models(folder: Folder, wanted: needs.Needs, data: Data, weights: bool) -> None:
    whole = wanted.models if weights else ()
    for name in dict.fromkeys([*whole, *wanted.tokenizers]):
        item = f"models/{name}"
        if name in whole and not any(file.endswith(WEIGHTS) for file in folder.items.get(item, ())):
            folder.items.pop(item, None)  # at most its tokenizer is there
        folder.get(item, partial(_model, data.model(name), name in whole))


def _download_data(folder: Folder, wanted: needs.Needs) -> None:
    refused: list[str] = []  # since the Hub's last answer
    for name, config, split in wanted.splits:
        item, hub = _item((name, config, split)), CATALOGUE[name].hub
        if (
            hub
            and max(len(set(refused)), refused.count(name)) >= PATIENCE
            and not (folder.root / item).exists()
        ):
            folder.failures[item] = f"not tried, since the Hub had failed {PATIENCE} times in a row"
            continue
        got = folder.get(item, partial(_split, name, config, split))
        if hub:
            refused = [] if got else [*refused, name]
    for name in wanted.files:
        folder.get(f"files/{name}", _bucc)


def _copy_data(folder: Folder, wanted: needs.Needs, source: Path) -> None:
    """Row for row and with each set's note, so that a run on the copy is a run on `source`."""

    def copy(item: str, target: Path) -> None:
        if not (source / item).is_file():
            raise MissingData(f"not in {source}")
        described = Path(Path(item).parts[0], "source.json")
        if (source / described).is_file():
            _copy(source / described, folder.root / described)
        if target.suffix == ".parquet":
            formats.write(pq.read_table(source / item), target)
        else:
            _copy(source / item, target)

    items = [_item(split) for split in wanted.splits] + [f"files/{name}" for name in wanted.files]
    for split, other in wanted.stand_ins.items():
        if not (source / _item(split)).is_file():
            print(f"{source} has no {_item(split)}, so {other[0]} will stand in for it.", file=sys.stderr)
            items = [_item(other) if item == _item(split) else item for item in items]
    for name in wanted.by_hand:
        items += [path.relative_to(source).as_posix() for path in source.glob(f"{name}/*/*.parquet")]
    items = [item for item in items if item not in wanted.optional]
    items += [item for item in wanted.optional if (source / item).is_file()]
    for item in items:
        folder.get(item, partial(copy, item))


def _wanted(profile: str, notebooks: Sequence[str], weights: bool) -> needs.Needs:
    found = {name: needs.of_notebook(find(name).stem, profile) for name in notebooks or lessons()}
    if unknown := [name for name in notebooks if found[name] is None]:
        raise InputError(f"{unknown[0]} belongs to no study, so what it reads is unknown.")
    each = [
        replace(one, splits=[split for split in one.splits if weights or split not in one.only_with_weights])
        for one in filter(None, found.values())
    ]

    def joined(field: str) -> list[Any]:
        return list(dict.fromkeys(thing for one in each for thing in getattr(one, field)))

    return needs.Needs(
        joined("splits") if notebooks or profile == "quick" else needs.splits(profile),
        joined("models") if notebooks else needs.models(profile),
        joined("tokenizers"),
        joined("files"),
        joined("by_hand"),
        {split: other for one in each for split, other in one.stand_ins.items()},
        joined("optional"),
    )


def run(
    root: Path, profile: str, notebooks: Sequence[str] = (), data: str = "hub", weights: bool = True
) -> int:
    wanted, source = _wanted(profile, notebooks, weights), location.resolve(data)
    if source in ("sample", str(root.resolve())):
        raise InputError("--data must be hub, or a data folder other than the one to fill.")
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError as error:
        raise InputError(f"Nothing can be written under {root}: {error.strerror}.") from None
    folder = Folder(root, sample=profile == "quick")
    _get_models(folder, wanted, Data(source), weights)
    if source == "hub":
        _download_data(folder, wanted)
    else:
        _copy_data(folder, wanted, Path(source))
    for name in wanted.by_hand:
        if not (root / name).exists():
            print(f"{name} has no direct download, so sections that read it will be skipped. {advice(name)}")
    if wanted.models and not weights:
        print(f"Sections that load these will need a network: {', '.join(wanted.models)}")
    print(f"{root} holds {folder.megabytes(*folder.items):,.0f} MB. {location.MANIFEST} has the checksums.")
    for reason in dict.fromkeys(folder.failures.values()):
        items = [item for item, why in folder.failures.items() if why == reason]
        print(f"sentlab: could not get {some(items, 3)}: {reason}", file=sys.stderr)
    if folder.failures:
        print("sentlab: run the same command to try these again.", file=sys.stderr)
        return 1
    shutil.rmtree(root / DOWNLOADS, ignore_errors=True)
    print(f"With no network: sentlab run {' '.join([*notebooks, '--profile', profile])} --data {root}")
    return 0
