"""Opening a model folder in sentence-transformers' layout, in its old or its new form."""

import warnings
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from transformers import AutoModelForSequenceClassification

from lib.engine.device import device_of
from lib.engine.manifest import MANIFEST, Where, read_json
from lib.engine.text import TextReader
from lib.errors import InputError
from lib.folders.pretrained import check_weights, length_limit, locate, open_backbone
from lib.folders.settings import read_reading, read_usage
from lib.sbert.bi_encoder import ACTIVATIONS, BiEncoder, Dense, Normalize
from lib.sbert.cross_encoder import CrossEncoder
from lib.sbert.pooling import Pooling
from lib.sbert.saving import POOLING_FLAGS

MATCHING_CLASSES = {"entailment", "match", "equivalent", "duplicate", "paraphrase", "relevant", "yes", "true"}


def _read_modules(root: Path) -> list[tuple[str, Path]]:
    """(kind, folder) of the backbone, the pooling and what follows. None for a plain backbone."""
    if not (root / "modules.json").exists():
        if any(root.glob("*_Pooling")) or (root / MANIFEST).exists():
            raise InputError(f"{root} is a sentence encoder's folder, but its modules.json is missing.")
        return []
    listed = read_json(root / "modules.json")
    modules = [(entry["type"].rpartition(".")[2], root / entry["path"]) for entry in listed]
    for index, entry in enumerate(listed):
        allowed = ("Transformer",) if index == 0 else ("Pooling",) if index == 1 else ("Dense", "Normalize")
        if not entry["type"].startswith("sentence_transformers.") or modules[index][0] not in allowed:
            raise InputError(
                f"{root}: module {index} is {entry['type']}, where sentlab supports {' or '.join(allowed)}."
            )
    if len(modules) < 2:
        raise InputError(
            f"{root}: modules.json lists no pooling, so this is not a sentence encoder. "
            "A cross-encoder scores pairs, and gives no vectors."
        )
    for kind, folder in modules[2:]:
        config = read_json(folder / "config.json", optional=True)
        for name in filter(None, map(config.get, ("module_input_name", "module_output_name"))):
            if name != "sentence_embedding":
                raise InputError(f"{folder}: a {kind} module on {name} is not supported.")
    return modules


def _read_pooling(folder: Path) -> list[str]:
    config = read_json(folder / "config.json")
    modes = (
        config.get("pooling_mode")
        or [mode for mode, flag in POOLING_FLAGS.items() if config.get(flag)]
        or "mean"
    )
    return [modes] if isinstance(modes, str) else modes


def _read_dense(folder: Path) -> Dense:
    config = read_json(folder / "config.json")
    activation = config.get("activation_function", "Tanh")
    kind = ACTIVATIONS.get(activation.rpartition(".")[2])
    if kind is None or config.get("use_residual"):
        raise InputError(
            f"{folder}: only a plain Dense layer with one of {', '.join(ACTIVATIONS)} is supported."
        )
    dense = Dense(nn.Linear(config["in_features"], config["out_features"], config.get("bias", True)), kind())
    try:
        dense.load_state_dict(load_file(folder / "model.safetensors"))
    except (OSError, SafetensorError, RuntimeError):
        raise InputError(
            f"{folder} has no matching model.safetensors. Pickled weights (.bin) are not opened."
        ) from None
    return dense


def load_encoder(
    root: Path, pooling: Pooling | None, layers: int | None, max_length: int | None, device: str | None
) -> BiEncoder:
    try:
        modules = _read_modules(root)
        base = modules[0][1] if modules else root
        length, lower_case = read_reading(base)
        usage = read_usage(root, modules[1][1] if modules and not pooling else None)
        modes = [pooling] if pooling else _read_pooling(modules[1][1]) if modules else ["mean"]
        head = [_read_dense(folder) if kind == "Dense" else Normalize() for kind, folder in modules[2:]]
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"The configuration in {root} is malformed: {error!r}") from error
    backbone, tokenizer = open_backbone(base, layers, device)
    if not modules and "ForSequenceClassification" in str(backbone.config.architectures):
        warnings.warn(
            "This model is a cross-encoder or a classifier. It was not trained to give sentence vectors, "
            "so they may be poor. Use a sentence encoder, such as all-MiniLM-L6-v2.",
            stacklevel=3,
        )
    if max_length is None and length:
        tokenizer.model_max_length = length
    prompt = usage.prompts[usage.default_prompt] if usage.default_prompt else ""
    reader = TextReader(tokenizer, length_limit(backbone, tokenizer, max_length), lower_case, prompt)
    encoder = BiEncoder(backbone, reader, modes, head)
    encoder.adopt(usage)
    return encoder.to(device_of(backbone)).eval()


def _is_classifier(config: dict[str, Any]) -> bool:
    return "ForSequenceClassification" in str(config.get("architectures"))


def _read_config(path: Path) -> dict[str, Any]:
    if not isinstance(config := read_json(path, optional=True), dict):
        raise InputError(f"The configuration in {path} is malformed.")
    return config


def is_cross_encoder(root: Path) -> bool:
    """Does the folder hold a trained pair scorer, and not a sentence encoder or a plain backbone?"""
    if (root / "modules.json").exists():
        return _read_config(root / "config_sentence_transformers.json").get("model_type") == "CrossEncoder"
    return _is_classifier(_read_config(root / "config.json"))


def _matching_class(root: Path, classes: dict[int, str]) -> int:
    """Which of a classifier's classes says that two texts match. Of two unnamed ones, it is the second."""
    names = {index: str(name).lower() for index, name in classes.items()}
    matching = [index for index, name in names.items() if name in MATCHING_CLASSES]
    if len(matching) == 1:
        return matching[0]
    if names in ({0: "label_0", 1: "label_1"}, {0: "0", 1: "1"}):
        return 1
    raise InputError(
        f"The model in {root} has the classes {', '.join(map(str, classes.values())):.200}, and it is not "
        "clear which means a match. Use a pair scorer with one output, or call that class 'match' under "
        "id2label in its config.json."
    )


def _read_activation(root: Path, config: dict[str, Any]) -> str:
    """sentence-transformers has kept it in three places over the years. The newest wins."""
    general = _read_config(root / "config_sentence_transformers.json")
    if general.get("model_type") == "CrossEncoder" and (
        general.get("default_prompt_name") or len(read_json(root / "modules.json", optional=True)) > 1
    ):
        raise InputError(f"{root}: a cross-encoder with a prompt or further modules is not supported.")
    name = (
        general.get("activation_fn")
        or (config.get("sentence_transformers") or {}).get("activation_fn")
        or config.get("sbert_ce_default_activation_function")
        or "Sigmoid"
    )
    return str(name).rpartition(".")[2]


def load_cross_encoder(
    name_or_folder: Where,
    *,
    layers: int | None = None,
    max_length: int | None = None,
    device: str | None = None,
    seed: int = 0,
) -> CrossEncoder:
    """Open a pair scorer or a classifier of pairs, or give a plain backbone a new head drawn from `seed`."""
    root = locate(name_or_folder)
    config = _read_config(root / "config.json")
    if "ForTokenClassification" in str(config.get("architectures")):
        raise InputError(f"The model in {root} labels single words, and can't score a pair of texts.")
    new_head: dict[str, Any] = {} if _is_classifier(config) else {"num_labels": 1}
    model, tokenizer = open_backbone(
        root, layers, device, kind=AutoModelForSequenceClassification, seed=seed, **new_head
    )
    reader = TextReader(tokenizer, length_limit(model, tokenizer, max_length, pair=True))
    if model.config.num_labels == 1:
        scorer = CrossEncoder(model, reader, activation=_read_activation(root, config))
    else:
        scorer = CrossEncoder(model, reader, match=_matching_class(root, model.config.id2label))
    check_weights(scorer, root)
    return scorer.eval()
