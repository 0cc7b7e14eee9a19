"""A tiny random BERT, so that notebooks and tests can run with no network."""

import re
import shutil
import string
import tempfile
from pathlib import Path

from transformers import BertConfig, BertModel, BertTokenizer

from lib.engine.device import run_seed, seeded
from lib.folders.pretrained import quiet
from sentlab.data import grammar, sample
from sentlab.trials.cache import cache_folder
from sentlab.trials.fingerprint import fingerprint


def tiny_bert() -> Path:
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
    folder = cache_folder() / "models" / fingerprint(tiny_bert, pieces, run_seed())
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(dir=folder.parent))
        config = BertConfig(
            vocab_size=len(pieces),
            hidden_size=32,
            num_hidden_layers=12,
            num_attention_heads=2,
            intermediate_size=64,
        )
        with seeded(0), quiet():
            BertModel(config).save_pretrained(scratch)
        BertTokenizer(
            vocab={piece: i for i, piece in enumerate(pieces)}, model_max_length=512
        ).save_pretrained(scratch)
        try:
            scratch.rename(folder)
        except OSError:  # another run has just built it
            shutil.rmtree(scratch)
    return folder
