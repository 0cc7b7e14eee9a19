"""Writing each kind of model folder. The encoders call this module, so it imports none of them."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from safetensors.torch import save_file

from lib.engine.text import TextReader
from lib.files import write_json
from lib.folders.manifest import Where, read_json, save_folder
from lib.folders.pretrained import quiet

# In the order in which the old form joins them.
POOLING_FLAGS = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}
SHAPE = ("pieces", "embedding", "hidden", "layers", "gain")  # of a LASER encoder


def write_tokenizer(reader: TextReader, root: Path) -> None:
    """So that transformers too reads a special token in a text as text, unless a prompt needs one."""
    with quiet():
        reader.tokenizer.save_pretrained(root)
    config = root / "tokenizer_config.json"
    write_json(config, read_json(config) | {"split_special_tokens": not reader.markup})


def _write_usage(encoder: Any, root: Path) -> None:
    usage = encoder.usage
    general = {"similarity_fn_name": usage.measure}
    if any(usage.prompts.values()):
        general |= {"prompts": usage.prompts, "default_prompt_name": usage.default_prompt}
    elif encoder.reader.prefix:
        general |= {"prompts": {"default": encoder.reader.prefix}, "default_prompt_name": "default"}
    write_json(root / "config_sentence_transformers.json", general)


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
    _write_usage(encoder, root)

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


def save_laser(encoder: Any, where: Where) -> None:
    def write(root: Path) -> None:
        shape = dict(zip(SHAPE, encoder.backbone.shape, strict=True))
        write_json(root / "laser.json", shape | {"max_length": encoder.reader.max_length})
        encoder.reader.tokenizer.backend_tokenizer.save(str(root / "tokenizer.json"))
        if any(encoder.usage.prompts.values()):
            _write_usage(encoder, root)
        weights = {name: x.to("cpu", copy=True) for name, x in encoder.backbone.state_dict().items()}
        save_file(weights, root / "model.safetensors")

    save_folder(where, write, kind="laser")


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
            _write_usage(encoder, root)
        save_file(
            {name: x.contiguous() for name, x in model.state_dict().items()}, root / "model.safetensors"
        )

    save_folder(where, write, kind="funnel")
