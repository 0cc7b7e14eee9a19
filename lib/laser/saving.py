"""Writing a LASER encoder's folder. It is no part of the paper."""

from pathlib import Path
from typing import Any

from safetensors.torch import save_file

from lib.engine.manifest import Where, save_folder
from lib.engine.saving import write_usage
from lib.files import write_json

SHAPE = ("pieces", "embedding", "hidden", "layers", "gain")  # of a LASER encoder


def save_laser(encoder: Any, where: Where) -> None:
    def write(root: Path) -> None:
        shape = dict(zip(SHAPE, encoder.backbone.shape, strict=True))
        write_json(root / "laser.json", shape | {"max_length": encoder.reader.max_length})
        encoder.reader.tokenizer.backend_tokenizer.save(str(root / "tokenizer.json"))
        if any(encoder.usage.prompts.values()):
            write_usage(encoder, root)
        weights = {name: x.to("cpu", copy=True) for name, x in encoder.backbone.state_dict().items()}
        save_file(weights, root / "model.safetensors")

    save_folder(where, write, kind="laser")
