"""Opening a model folder in sentence-transformers' layout, in its old or its new form."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from transformers import AutoModelForSequenceClassification

from lib.engine.device import device_of
from lib.engine.text import TextReader
from lib.errors import InputError
from lib.folders.manifest import MANIFEST, Where, read_json
from lib.folders.pretrained import length_limit, locate, open_backbone
from lib.folders.writers import POOLING_FLAGS
from lib.sbert.bi_encoder import BiEncoder, Dense, Normalize
from lib.sbert.cross_encoder import CrossEncoder
from lib.sbert.pooling import Pooling

# A config names its activation by import path. Only these are built, and nothing is imported.
ACTIVATIONS = {kind.__name__: kind for kind in (nn.Identity, nn.Tanh, nn.ReLU, nn.GELU, nn.Sigmoid, nn.SiLU)}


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
        raise InputError(f"{root}: modules.json lists no pooling, so this is not a sentence encoder.")
    return modules


def _read_pooling(folder: Path, prompt: str) -> list[str]:
    config = read_json(folder / "config.json")
    if prompt and not config.get("include_prompt", True):
        raise InputError(f"{folder}: pooling that leaves out the prompt is not supported.")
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
        settings = read_json(base / "sentence_bert_config.json", optional=not (root / MANIFEST).exists())
        general = read_json(root / "config_sentence_transformers.json", optional=True)
        prompt = (
            general["prompts"][general["default_prompt_name"]] if general.get("default_prompt_name") else ""
        )
        modes = [pooling] if pooling else _read_pooling(modules[1][1], prompt) if modules else ["mean"]
        head = [_read_dense(folder) if kind == "Dense" else Normalize() for kind, folder in modules[2:]]
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"The configuration in {root} is malformed: {error!r}") from error
    if general.get("truncate_dim"):
        raise InputError(f"{root}: truncate_dim is not supported. Remove it, and slice the vectors instead.")
    backbone, tokenizer = open_backbone(base, layers, device)
    if max_length is None and settings.get("max_seq_length"):
        tokenizer.model_max_length = settings["max_seq_length"]
    reader = TextReader(
        tokenizer, length_limit(backbone, tokenizer, max_length), settings.get("do_lower_case", False), prompt
    )
    return BiEncoder(backbone, reader, modes, head).to(device_of(backbone)).eval()


def load_cross_encoder(
    name_or_folder: Where,
    *,
    layers: int | None = None,
    max_length: int | None = None,
    device: str | None = None,
    seed: int = 0,
) -> CrossEncoder:
    """Open a pair scorer with one output, or give a plain backbone a new head drawn from `seed`."""
    model, tokenizer = open_backbone(
        locate(name_or_folder),
        layers,
        device,
        kind=AutoModelForSequenceClassification,
        seed=seed,
        num_labels=1,
    )
    return CrossEncoder(
        model, TextReader(tokenizer, length_limit(model, tokenizer, max_length, pair=True))
    ).eval()
