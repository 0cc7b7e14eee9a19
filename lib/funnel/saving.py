"""Writing a Funnel encoder's folder. It is no part of the paper."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from safetensors.torch import save_file

from lib.engine.manifest import Where, save_folder
from lib.engine.saving import write_tokenizer, write_usage
from lib.files import write_json


def save_funnel(encoder: Any, where: Where) -> None:
    def write(root: Path) -> None:
        reader, model = encoder.reader, encoder.backbone
        settings = {
            "layout": asdict(model.layout),
            "encoder": {"pooling": encoder.pooling, "normalise": encoder.normalise},
            "reader": {
                "max_length": reader.max_length,
                "lower_case": reader.lower_case,
                "prefix": reader.prefix,
            },
            "decoder": len(model.decoder) > 0,
        }
        write_json(root / "funnel.json", settings)
        write_tokenizer(reader, root)
        if any(encoder.usage.prompts.values()):
            write_usage(encoder, root)
        save_file(
            {name: x.contiguous() for name, x in model.state_dict().items()}, root / "model.safetensors"
        )

    save_folder(where, write, kind="funnel")
