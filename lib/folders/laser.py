"""Opening a LASER encoder's folder: its sizes, its vocabulary and its weights."""

from pathlib import Path

from safetensors.torch import load_file

from lib.engine.device import pick_device
from lib.engine.manifest import read_json
from lib.errors import InputError
from lib.folders.settings import read_usage
from lib.laser.encoder import BiLSTM, CentredBiLSTM, LaserEncoder
from lib.laser.saving import SHAPE
from lib.laser.vocabulary import make_reader
from lib.sbert.pooling import Pooling, max_pool


def load_laser(
    root: Path, pooling: Pooling | None, layers: int | None, max_length: int | None, device: str | None
) -> LaserEncoder:
    config = read_json(root / "laser.json")
    try:
        network = BiLSTM(*(config[name] for name in SHAPE))
        weights = load_file(root / "model.safetensors")
        mean, damped = weights.pop("mean", None), weights.pop("damped", None)
        network.load_state_dict(weights)
        if mean is not None:
            width = 2 * config["hidden"]
            damped = None if damped is None else damped.float().view(len(damped), width)
            network = CentredBiLSTM.of(network, mean.float().view(width), damped)
        vocabulary = (root / "tokenizer.json").read_text(encoding="utf-8")
        reader = make_reader(vocabulary, config["max_length"] if max_length is None else max_length)
    except Exception as error:  # tokenizers raises plain Exception
        raise InputError(f"The LASER encoder in {root} can't be opened: {error}") from error
    if pooling not in (None, "max", max_pool) or layers not in (None, config["layers"]):
        raise InputError("A LASER encoder is max-pooled from its top layer: leave out pooling and layers.")
    encoder = LaserEncoder(network, reader)
    encoder.adopt(read_usage(root, None))
    return encoder.to(pick_device(device)).eval()
