"""What all saved models share: a manifest with the format, and a save that can't half succeed."""

import json
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from lib.errors import InputError
from lib.files import abandoned, scratch_for, write_json

FORMAT = 1
MANIFEST = "sentlab.json"
RESULT = "improve"  # the kind of folder that `sentlab improve` saves, with a model inside
Where = str | os.PathLike[str]


def read_json(path: Path, optional: bool = False) -> Any:
    if optional and not path.exists():
        return {}
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} can't be read: {error}") from None


def manifest(root: Path) -> dict[str, Any]:
    """Empty for a folder that sentlab did not save."""
    facts = read_json(root / MANIFEST, optional=True)
    if not isinstance(facts, dict) or not isinstance(facts.get("format", FORMAT), int):
        raise InputError(f"The configuration in {root} is malformed: {MANIFEST} gives no format.")
    if not isinstance(files := facts.get("files", []), list) or not all(isinstance(f, str) for f in files):
        raise InputError(f"The configuration in {root} is malformed: {MANIFEST} has no list of files.")
    if facts.get("format", FORMAT) > FORMAT:
        raise InputError(f"{root} was saved by a newer sentlab. Upgrade to open it.")
    return facts


def whole_model(root: Path) -> Path:
    """The folder to open, which for a result is its model. It must have every file that was saved."""
    if manifest(root).get("kind") == RESULT:
        root /= "model"
    for name in manifest(root).get("files", []):
        if not (root / name).is_file():
            pickles = " Pickled weights (.bin) are not opened." if any(root.glob("*.bin")) else ""
            raise InputError(f"{root} is incomplete: {name} is missing, though {MANIFEST} lists it.{pickles}")
    return root


def kind_of(root: Path) -> str | None:
    """The kind that we saved, or else transformers' name for the architecture."""
    if kind := manifest(root).get("kind"):
        return str(kind)
    config = read_json(root / "config.json", optional=True)
    return config.get("model_type") if isinstance(config, dict) else None


def _files(root: Path) -> list[str]:
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())


def _recover(root: Path) -> None:
    """Clear up after a save that was killed. If it had just moved the earlier save aside, that comes back."""
    for old in abandoned(root, "old"):
        if not root.exists():
            old.rename(root)
        shutil.rmtree(old, ignore_errors=True)
    for new in abandoned(root, "new"):
        shutil.rmtree(new, ignore_errors=True)


def save_folder(where: Where, write: Callable[[Path], None], **facts: str) -> None:
    """Build the folder aside and swap it in. Files that the user added to an earlier save stay."""
    root = Path(where).expanduser().resolve()
    _recover(root)
    if root.exists() and not (root / MANIFEST).exists() and (root.is_file() or any(root.iterdir())):
        raise InputError(
            f"{root} already holds something that sentlab did not save. Choose a new or empty folder."
        )
    if root == Path.cwd():
        raise InputError("A model can't replace the current folder. Name a folder inside it.")
    ours = {MANIFEST, *manifest(root).get("files", [])}
    new, old = scratch_for(root, "new"), scratch_for(root, "old")
    try:
        new.mkdir(parents=True)
        write(new)
        write_json(new / MANIFEST, {"format": FORMAT, **facts, "files": _files(new)})
        for name in _files(new):  # safetensors makes its files private, whatever the umask
            shutil.copymode(new / MANIFEST, new / name)
        if root.exists():
            replaced = {root / name for name in ours | set(_files(new))}
            shutil.copytree(
                root,
                new,
                symlinks=True,
                dirs_exist_ok=True,
                ignore=lambda folder, names: [name for name in names if Path(folder, name) in replaced],
            )
            for folder in sorted({part for name in ours for part in Path(name).parents[:-1]}, reverse=True):
                with suppress(OSError):  # it goes only if it held nothing but the earlier save's files
                    (new / folder).rmdir()
            root.rename(old)
        new.rename(root)
    except (OSError, SafetensorError) as error:
        raise InputError(f"The model can't be saved in {root}: {error}") from error
    finally:
        if old.exists() and not root.exists():
            old.rename(root)
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)
