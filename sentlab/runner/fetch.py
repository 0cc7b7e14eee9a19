"""`sentlab fetch`: a profile's data and models in one folder, for use with no network."""

import hashlib
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lib.errors import InputError
from lib.files import atomic, write_bytes, write_json
from lib.folders.pretrained import MODEL_FILES, locate
from sentlab.data import location, publishers
from sentlab.data.catalogue import CATALOGUE
from sentlab.data.source import advice, checked, from_hub
from sentlab.readers.cells import some
from sentlab.studies import needs
from sentlab.studies.laser.benchmarks import BUCC_FILES

DOWNLOADS = ".downloads"
PATIENCE = 3  # sets in a row that the Hub fails to supply, before the rest are not tried


def _facts(path: Path) -> dict[str, object]:
    with path.open("rb") as file:
        return {"bytes": path.stat().st_size, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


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
            self.failures[item] = str(error.__cause__ or error).strip().partition("\n")[0][:200]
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


def _model(name: str, target: Path) -> None:
    source = locate(name)
    for file in source.rglob("*"):
        inside = file.relative_to(source)
        if inside.parts[0] not in ("onnx", "openvino") and any(map(inside.match, MODEL_FILES)):
            with atomic(target / inside) as scratch:
                shutil.copyfile(file, scratch)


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
    with atomic(target) as scratch:
        table.to_parquet(scratch, index=False)


def _bucc(target: Path) -> None:
    write_bytes(target, publishers.bucc_file(target.name, target.parents[1] / DOWNLOADS))


def _get_splits(folder: Folder, splits: list[needs.Split]) -> None:
    refused: list[str] = []  # since the Hub's last answer
    for name, config, split in splits:
        item, hub = f"{name}/{config}/{split}.parquet", CATALOGUE[name].hub
        if hub and len(set(refused)) >= PATIENCE and not (folder.root / item).exists():
            folder.failures[item] = f"not tried, since the Hub did not supply {PATIENCE} sets in a row"
            continue
        got = folder.get(item, partial(_split, name, config, split))
        if hub:
            refused = [] if got else [*refused, name]


def run(root: Path, profile: str) -> int:
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError as error:
        raise InputError(f"Nothing can be written under {root}: {error.strerror}.") from None
    folder = Folder(root, sample=profile == "quick")
    for name in needs.models(profile):
        folder.get(f"models/{name}", partial(_model, name))
    if profile != "quick":
        _get_splits(folder, needs.splits(profile))
        for name in BUCC_FILES:
            folder.get(f"files/{name}", _bucc)
        for name in needs.BY_HAND:
            if not (root / name).exists():
                print(f"{name} has no direct download, so its sections will be skipped. {advice(name)}")
    print(f"{root} holds {folder.megabytes(*folder.items):,.0f} MB. {location.MANIFEST} has the checksums.")
    for reason in dict.fromkeys(folder.failures.values()):
        items = [item for item, why in folder.failures.items() if why == reason]
        print(f"sentlab: could not get {some(items, 3)}: {reason}", file=sys.stderr)
    if folder.failures:
        print("sentlab: run the same command to try these again.", file=sys.stderr)
        return 1
    shutil.rmtree(root / DOWNLOADS, ignore_errors=True)
    print(f"With no network: sentlab run --profile {profile} --data {root}")
    return 0
