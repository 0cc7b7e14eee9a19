"""Opening pretrained backbones, from safetensors only and without running their code."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, model_info, snapshot_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
from huggingface_hub.utils import disable_progress_bars, filter_repo_objects
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel

from lib.engine.device import pick_device, seeded
from lib.engine.model import TextModel
from lib.engine.packing import enable_packing
from lib.engine.progress import headless, quiet
from lib.errors import InputError

MODEL_FILES = ["*.json", "*model.safetensors", "model-*.safetensors", "*vocab.txt", "*merges.txt", "*.model"]
WANTED: dict[str, Any] = {"allow_patterns": MODEL_FILES, "ignore_patterns": ["onnx/*", "openvino/*"]}
POSITIONS_AFTER_PAD = {"roberta", "xlm-roberta", "camembert", "mpnet"}
# By default transformers downloads native code and runs it: for the activation as soon as a model trains on
# CUDA, and for any attention that a config.json names. Quantised models and these three have no such switch.
NO_HUB_KERNELS = {"use_kernels": False, "attn_implementation": None, "experts_implementation": None}
RUN_HUB_KERNELS = {"mra", "rwkv", "yoso"}
INCLUDED = Path(__file__).parents[1] / "sentlab-laser"  # the one model that comes with the package


def locate(name_or_folder: str | os.PathLike[str]) -> Path:
    """A local folder with the model's files, downloaded if `name_or_folder` is a Hub name."""
    folder, name = Path(name_or_folder).expanduser(), os.fspath(name_or_folder)
    if name and folder.is_dir():
        return folder
    if name_or_folder == INCLUDED.name:
        return INCLUDED
    if (
        not isinstance(name_or_folder, str)
        or folder.is_absolute()
        or folder.exists()
        or name[:1] in ("", ".")
    ):
        raise InputError(
            f"{name!r} is not a folder. Give a model's folder, or its name on the Hugging Face Hub."
        )
    if headless() or not sys.stderr.isatty():
        disable_progress_bars()
    reasons = []
    for repository in [name] if "/" in name else [name, f"sentence-transformers/{name}"]:
        try:
            return _download(repository)
        except Exception as error:  # the Hub client's errors share no base class
            reasons.append(_first_line(error))
    raise InputError(f"{name!r} is not a folder, and the Hugging Face Hub did not supply it: {reasons[0]}")


def _download(repository: str) -> Path:
    """Some mirrors of the Hub serve a model's files, but not the tree of them that a snapshot asks for."""
    try:
        folder = Path(str(snapshot_download(repository, **WANTED)))
    except LocalEntryNotFoundError as error:
        if not (isinstance(error.__cause__, HfHubHTTPError) and error.__cause__.response.status_code == 404):
            raise
        return _file_by_file(repository)
    if not (folder / "config.json").exists():  # without the tree, a half-filled cache passes for a whole one
        with suppress(Exception):  # with no network, the cache is all there is
            return _file_by_file(repository)
    return folder


def _file_by_file(repository: str) -> Path:
    """`config.json` comes last, so a folder that has it is whole."""
    names = [file.rfilename for file in model_info(repository).siblings or ()]
    for name in sorted(filter_repo_objects(names, **WANTED), key=lambda name: name == "config.json"):
        hf_hub_download(repository, name)
    return Path(str(snapshot_download(repository, local_files_only=True, **WANTED)))


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def open_backbone(
    folder: Path,
    layers: int | None = None,
    device: str | None = None,
    *,
    kind: Any = AutoModel,
    seed: int = 0,
    **settings: Any,
) -> tuple[PreTrainedModel, Any]:
    """The model, cut to its first `layers`, and its tokenizer. `seed` fixes any new head's weights."""
    if not (folder / "config.json").is_file():
        raise InputError(f"{folder} is not a model folder: it has no config.json.")
    if not any(folder.glob("*.safetensors")):
        raise InputError(f"{folder} has no .safetensors weights. Pickled weights (.bin) are not opened.")
    try:
        with quiet(), seeded(seed):
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False, **settings)
            if layers is not None:
                if not 1 <= layers <= config.num_hidden_layers:
                    raise ValueError(f"layers must be from 1 to {config.num_hidden_layers}, not {layers}.")
                config.num_hidden_layers = layers
            if config.is_encoder_decoder:
                raise ValueError(f"{config.model_type} is an encoder-decoder model, not a BERT-like one.")
            if config.model_type in RUN_HUB_KERNELS or getattr(config, "quantization_config", None):
                raise ValueError("it is quantised, or of a kind that runs downloaded code on a GPU.")
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model, report = kind.from_pretrained(
                folder,
                config=config,
                use_safetensors=True,
                trust_remote_code=False,
                dtype=torch.float32,
                output_loading_info=True,
                **NO_HUB_KERNELS,
            )
    except Exception as error:  # a damaged folder fails in many libraries, each in its own way
        raise InputError(f"The model in {folder} can't be opened: {_first_line(error)}") from error
    # transformers fills both of these gaps silently, and the vectors are then nonsense.
    if missing := [key for key in report["missing_keys"] if "pooler" not in key and "classifier" not in key]:
        raise InputError(f"The weights in {folder} are incomplete: {min(missing)} is missing.")
    if len(tokenizer) <= len(tokenizer.all_special_ids) or not hasattr(tokenizer, "backend_tokenizer"):
        raise InputError(f"{folder} has no usable tokenizer (tokenizer.json).")
    enable_packing(model)
    return model.to(pick_device(device)).eval(), tokenizer


def check_weights(model: TextModel, folder: Path) -> None:
    for name, weight in model.named_parameters():
        if not weight.detach().sum().isfinite():
            raise InputError(f"The model in {folder} is damaged: {name} holds NaN or infinity.")
    words = next((part for part in model.modules() if isinstance(part, torch.nn.Embedding)), None)
    if words is not None and (pieces := model.reader.embeddings_needed()) > words.num_embeddings:
        raise InputError(
            f"The tokenizer in {folder} has {pieces:,} pieces, but its model has embeddings for only "
            f"{words.num_embeddings:,}. If tokens were added, call resize_token_embeddings and save it again."
        )


def length_limit(model: PreTrainedModel, tokenizer: Any, wanted: int | None, pair: bool = False) -> int:
    """`wanted` if the model can read so many tokens; by default, as many as it can."""
    config = model.config
    positions = getattr(config, "max_position_embeddings", 100_000)
    if config.model_type in POSITIONS_AFTER_PAD:
        positions -= config.pad_token_id + 1
    if wanted is None:
        return min(positions, tokenizer.model_max_length)
    least = tokenizer.num_special_tokens_to_add(pair) + 1 + pair
    if not least <= wanted <= positions:
        raise InputError(f"max_length must be from {least} to {positions} for this model, not {wanted}.")
    return wanted
