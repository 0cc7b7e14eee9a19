"""A tiny random BERT, so that notebooks and tests can run with no network."""

import re
import shutil
import string
from pathlib import Path

from filelock import FileLock
from transformers import BertConfig, BertModel, BertTokenizer

from lib.engine.device import run_seed, seeded
from lib.engine.progress import quiet
from sentlab.cache.checksums import is_whole, vouch_for
from sentlab.cache.fingerprint import fingerprint
from sentlab.core.places import cache_folder
from sentlab.data import grammar, sample


def tiny_bert(root: Path | None = None) -> Path:
    """Its folder, built on first use. It knows the sample's words, and spells out all others."""
    words = sorted(set(re.findall("[a-z]{2,}", str([grammar.WORLD, sample.EXAMPLES]).lower())))
    letters = string.ascii_lowercase + string.digits
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *string.punctuation,
        *letters,
        *(f"##{c}" for c in letters),
        *words,
    ]
    folder = (root or cache_folder() / "models") / fingerprint(tiny_bert, pieces, run_seed())
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".busy")):
        if not is_whole(folder):
            shutil.rmtree(folder, ignore_errors=True)
            _build(folder, pieces)
            vouch_for(folder)
    return folder


def _build(folder: Path, pieces: list[str]) -> None:
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=12,
        num_attention_heads=2,
        intermediate_size=64,
    )
    with seeded(0), quiet():
        BertModel(config).save_pretrained(folder)
    vocabulary = {piece: i for i, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary, model_max_length=512).save_pretrained(folder)
