"""sentlab: Sentence-BERT and its relatives, short enough to read.

Importing this package is instant: torch is loaded only when a model is.
"""

from os import PathLike
from typing import TYPE_CHECKING, Any

from lib.errors import InputError

if TYPE_CHECKING:
    from lib.engine.encoder import SentenceEncoder
    from lib.sbert.pooling import Pooling

__all__ = ["InputError", "load", "read_pairs"]  # noqa: F822
__version__ = "0.2.0"


def __getattr__(name: str) -> Any:
    """`read_pairs` lives with the other readers of files. It is the one link from `lib` to `sentlab`."""
    if name == "read_pairs":
        from sentlab.readers.api import read_pairs

        return read_pairs
    raise AttributeError(f"module 'lib' has no attribute {name!r}")


def load(
    name_or_folder: str | PathLike[str],
    *,
    pooling: "Pooling | None" = None,
    layers: int | None = None,
    max_length: int | None = None,
    device: str | None = None,
    int8: bool = False,
    query_prompt: str | None = None,
    document_prompt: str | None = None,
) -> "SentenceEncoder":
    """Open a BERT-like, sentence-transformers, LASER or Funnel model from the Hub or a folder.

    `pooling` ("mean", "max", "cls" or a function from states and lengths to vectors) and
    `max_length` (in tokens) override the model's own settings; a plain BERT gets mean pooling.
    `layers` keeps only the first so many layers.
    `int8` makes a BERT-like model encode faster on the CPU, and slightly less exactly.
    `query_prompt` and `document_prompt` go before the two sides of a search, in place of the model's own.
    """
    from lib.engine.manifest import kind_of, whole_model
    from lib.folders.funnel import load_funnel
    from lib.folders.laser import load_laser
    from lib.folders.pretrained import check_weights, locate
    from lib.folders.sbert import load_encoder
    from lib.folders.settings import warn_of_prompts_in_card
    from lib.sbert.quantised import Int8Encoder

    if int8:
        if device not in (None, "cpu"):
            raise InputError(f"int8 runs on the CPU, not on {device!r}.")
        device = "cpu"
    root = whole_model(locate(name_or_folder))
    kind = kind_of(root)
    opener = load_laser if kind == "laser" else load_funnel if kind == "funnel" else load_encoder
    encoder = opener(root, pooling, layers, max_length, device)
    if query_prompt is not None or document_prompt is not None:
        encoder.set_prompts(query_prompt, document_prompt)
    elif not any(encoder.usage.prompts.values()):
        warn_of_prompts_in_card(root)
    check_weights(encoder, root)
    return Int8Encoder(encoder) if int8 else encoder
