"""Opening transformers' Funnel checkpoints, and our own Funnel encoders."""

from pathlib import Path
from typing import Any

from safetensors.torch import load_file
from torch import Tensor
from transformers import AutoTokenizer, FunnelBaseModel, FunnelModel

from lib.engine.device import pick_device
from lib.engine.manifest import read_json
from lib.engine.progress import quiet
from lib.engine.text import TextReader
from lib.errors import InputError
from lib.folders.pretrained import open_backbone
from lib.folders.settings import read_usage
from lib.funnel.encoder import FunnelEncoder
from lib.funnel.layout import Layout
from lib.funnel.model import Funnel
from lib.sbert.pooling import Pooling

NAMES = {
    "q": "attention.q_head",
    "k": "attention.k_head",
    "v": "attention.v_head",
    "out": "attention.post_proj",
    "norm_1": "attention.layer_norm",
    "expand": "ffn.linear_1",
    "shrink": "ffn.linear_2",
    "norm_2": "ffn.layer_norm",
}
GELUS = {"gelu_new": "tanh", "gelu_pytorch_tanh": "tanh", "gelu": "none"}


def _layer_weights(layer: Any) -> dict[str, Tensor]:
    attention = layer.attention
    weights = {
        "content_bias": attention.r_w_bias[:, None],
        "relative.u": attention.r_r_bias[:, None],
        "relative.segment_bias": attention.r_s_bias[:, None],
        "relative.segment": attention.seg_embed.permute(1, 2, 0),
        "relative.distance.weight": attention.r_kernel.flatten(1).T,
    }
    for ours, theirs in NAMES.items():
        weights |= layer.get_submodule(theirs).state_dict(prefix=f"{ours}.")
    return weights


def from_transformers(theirs: FunnelBaseModel | FunnelModel, **switches: Any) -> Funnel:
    """The same weights in our model, which then equals theirs on amply padded input."""
    config, decoder = theirs.config, hasattr(theirs, "decoder")
    if config.hidden_act not in GELUS:
        raise InputError(f"A Funnel's activation must be GELU, not {config.hidden_act}.")
    settings = {
        "vocabulary": config.vocab_size,
        "pooling": config.pooling_type,
        "pool_query_only": config.pool_q_only,
        "separate_cls": config.separate_cls,
        "decoder_layers": config.num_decoder_layers,
        "dropout": config.hidden_dropout,
        "gelu": GELUS[config.hidden_act],
        "eps": config.layer_norm_eps,
        "pad_id": config.pad_token_id or 0,
    }
    blocks = tuple(zip(config.block_sizes, config.block_repeats, strict=True))
    layout = Layout(
        blocks, config.d_model, config.n_head, config.d_head, config.d_inner, **settings | switches
    )
    ours = Funnel(layout, decoder)
    ours.words.load_state_dict(theirs.embeddings.word_embeddings.state_dict())
    ours.norm.load_state_dict(theirs.embeddings.layer_norm.state_dict())
    stacks = [*zip(ours.blocks, theirs.encoder.blocks, strict=True)]
    for own, other in stacks + ([(ours.decoder, theirs.decoder.layers)] if len(ours.decoder) else []):
        for layer, source in zip(own.children(), other, strict=True):
            layer.load_state_dict(_layer_weights(source))
    return ours.eval()


def _open_saved(root: Path) -> FunnelEncoder:
    settings = read_json(root / "funnel.json")
    try:
        blocks = tuple(map(tuple, settings["layout"]["blocks"]))
        model = Funnel(Layout(**settings["layout"] | {"blocks": blocks}), settings["decoder"])
        model.load_state_dict(load_file(root / "model.safetensors"))
        if not (root / "tokenizer.json").is_file():  # transformers would make up an empty vocabulary
            raise FileNotFoundError("tokenizer.json is missing.")
        with quiet():
            tokenizer = AutoTokenizer.from_pretrained(root, trust_remote_code=False)
        return FunnelEncoder(model, TextReader(tokenizer, **settings["reader"]), **settings["encoder"])
    except Exception as error:  # a damaged folder fails in many libraries, each in its own way
        raise InputError(f"The Funnel encoder in {root} can't be opened: {error}") from error


def _open_checkpoint(root: Path) -> FunnelEncoder:
    if (root / "modules.json").exists():
        raise InputError(
            f"{root} wraps a Funnel in sentence-transformers, whose vectors then depend on the padding. "
            "To open the Funnel alone, copy the folder without its modules.json."
        )
    theirs, tokenizer = open_backbone(root, device="cpu", kind=FunnelBaseModel)
    model = from_transformers(theirs, pad_id=tokenizer.pad_token_id or 0)
    return FunnelEncoder(model, TextReader(tokenizer, min(tokenizer.model_max_length, model.layout.longest)))


def load_funnel(
    root: Path, pooling: Pooling | None, layers: int | None, max_length: int | None, device: str | None
) -> FunnelEncoder:
    if layers is not None:
        raise InputError("A Funnel can't be cut to its first layers: leave out layers.")
    opened = _open_saved(root) if (root / "funnel.json").exists() else _open_checkpoint(root)
    model, reader = opened.backbone, opened.reader
    if max_length is not None:
        most = model.layout.longest if model.positions else 100_000
        if not 3 <= max_length <= most:
            raise InputError(f"max_length must be from 3 to {most} for this model, not {max_length}.")
        reader = TextReader(reader.tokenizer, max_length, reader.lower_case, reader.prefix)
    encoder = FunnelEncoder(model, reader, pooling or opened.pooling, opened.normalise)
    encoder.adopt(read_usage(root, None))
    return encoder.to(pick_device(device)).eval()
