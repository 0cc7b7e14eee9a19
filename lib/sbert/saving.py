"""Writing a folder in sentence-transformers' form. It is no part of the paper."""

from functools import partial
from pathlib import Path
from typing import Any

from safetensors.torch import save_file

from lib.engine.manifest import Where, save_folder
from lib.engine.progress import quiet
from lib.engine.saving import write_tokenizer, write_usage
from lib.files import write_json

# In the order in which the old form joins them.
POOLING_FLAGS = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}


def _write_bert(encoder: Any, root: Path) -> None:
    reader, usage = encoder.reader, encoder.usage
    reader.tokenizer.model_max_length = reader.max_length
    with quiet():
        encoder.backbone.save_pretrained(root)
    write_tokenizer(reader, root)
    write_json(
        root / "sentence_bert_config.json",
        {"max_seq_length": reader.max_length, "do_lower_case": reader.lower_case},
    )
    write_usage(encoder, root)

    pooling: dict[str, Any] = {
        POOLING_FLAGS[mode]: mode in encoder.pooling for mode in ("cls", "max", "mean")
    }
    if list(encoder.pooling) != sorted(set(encoder.pooling)):  # an order that the old form can't express
        pooling = {"pooling_mode": list(encoder.pooling)}
    if not usage.pool_prompt:
        pooling["include_prompt"] = False
    write_json(
        root / "1_Pooling/config.json",
        {"word_embedding_dimension": encoder.backbone.config.hidden_size, **pooling},
    )

    kinds = ["Transformer", "Pooling", *(type(layer).__name__ for layer in encoder.head)]
    modules = [
        {
            "idx": i,
            "name": str(i),
            "path": f"{i}_{kind}" if i else "",
            "type": f"sentence_transformers.models.{kind}",
        }
        for i, kind in enumerate(kinds)
    ]
    for layer, module in zip(encoder.head, modules[2:], strict=True):
        if type(layer).__name__ == "Dense":
            folder, linear, activation = root / str(module["path"]), layer.linear, type(layer.activation)
            config = {
                "in_features": linear.in_features,
                "out_features": linear.out_features,
                "bias": linear.bias is not None,
            }
            write_json(
                folder / "config.json",
                config | {"activation_function": f"{activation.__module__}.{activation.__name__}"},
            )
            save_file(layer.state_dict(), folder / "model.safetensors")
    write_json(root / "modules.json", modules)


def write_cross_encoder(scorer: Any, root: Path) -> None:
    """A plain transformers folder. It names no activation, so its scores run from 0 to 1, as in training."""
    for setting in ("sentence_transformers", "sbert_ce_default_activation_function"):
        vars(scorer.backbone.config).pop(setting, None)
    scorer.reader.tokenizer.model_max_length = scorer.reader.max_length
    with quiet():
        scorer.backbone.save_pretrained(root)
    write_tokenizer(scorer.reader, root)


def save_encoder(encoder: Any, where: Where) -> None:
    save_folder(where, partial(_write_bert, encoder))
