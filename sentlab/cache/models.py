"""Which pretrained model a name stood for, so that one replaced under its name is noticed."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import xxhash
from huggingface_hub import model_info, try_to_load_from_cache

from lib.errors import InputError
from lib.folders.pretrained import locate
from sentlab.cache.checksums import checksum

# What decides a model's vectors. Its card and its other formats may change freely.
FILES = ("*.safetensors", "config.json", "*/config.json", "*/*.safetensors", "modules.json", "tokenizer.json")
MORE_FILES = ("vocab.txt", "sentence_bert_config.json", "laser.json", "funnel.json")
SECONDS_TO_ASK = 10


@cache
def _checksum(path: Path, size: int, changed: int) -> bytes:
    return checksum(path)


def identify(model: str | Path) -> dict[str, str]:
    """A digest of its files and, if it came from the Hub, its revision there."""
    folder = locate(model)
    files = sorted(path for pattern in (*FILES, *MORE_FILES) for path in folder.glob(pattern))
    files = [path for path in files if path.parent.name not in ("onnx", "openvino")]
    sums = [_checksum(path, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    revision = folder.name if folder.parent.name == "snapshots" else ""
    return {"content": xxhash.xxh3_64_hexdigest(b"".join(sums)), "revision": revision}


@cache
def _revision_on_hub(name: str) -> str:
    with suppress(Exception):  # the Hub client's errors share no base class
        return model_info(name, timeout=SECONDS_TO_ASK).sha or ""
    return ""


def is_as_recorded(model: str | Path, recorded: dict[str, str]) -> bool | None:
    """None if that can't be seen. The Hub's model is downloaded only if its revision has moved."""
    if not Path(model).is_dir():
        revision = _revision_on_hub(str(model))
        if revision and revision == recorded["revision"]:
            return True
        if not revision and not isinstance(try_to_load_from_cache(str(model), "config.json"), str):
            return None
    try:
        return identify(model)["content"] == recorded["content"]
    except InputError:
        return None
