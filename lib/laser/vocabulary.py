"""One preprocessing and one BPE vocabulary for all languages (§3.1, §3.3), blind to a text's language."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast

from lib.engine.model import CHUNK
from lib.engine.text import TextReader
from lib.errors import InputError

SPECIAL = ["<pad>", "</s>", "<unk>"]
PAD, END, UNKNOWN = range(3)
REWRITES = {
    r"[^\S ]|\x{200B}": " ",  # the last marks word ends in Thai and Khmer
    r"[\p{Cc}\p{Cf}]": "",  # non-printing
    "[‘’‚`´]": "'",
    "[“”„«»「」『』]": '"',
    "[‐–—―]": "-",
    "[。।۔]": ".",
    "[、،]": ",",
    "؟": "?",
    r"\A +| +\z": "",
    "  +": " ",
}


def _untrained() -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(unk_token=SPECIAL[UNKNOWN], fuse_unk=True))
    rewrites = [normalizers.Replace(Regex(pattern), plain) for pattern, plain in REWRITES.items()]
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), *rewrites, normalizers.Lowercase()])
    # A run of Chinese or Thai is one long "word", which the merges cut into pieces.
    # Punctuation and symbols stand alone, except the symbol ▁ that marks the start of a word.
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Metaspace(), pre_tokenizers.Split(Regex(r"▁?(?!▁)[\p{P}\p{S}]"), "isolated")]
    )
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", END)])
    return tokenizer


def learn_vocabulary(texts: Sequence[str], merges: int) -> str:
    """§3.1: the joint tokenizer, as JSON. It has each character that occurs twice, and `merges` more."""
    tokenizer = _untrained()
    counts = Counter(tokenizer.normalizer.normalize_str(" ".join(texts)).replace(" ", "▁"))
    alphabet = sorted(character for character, count in counts.items() if count > 1)
    if not alphabet:
        raise InputError("There is too little text to learn a vocabulary from.")
    trainer = trainers.BpeTrainer(
        vocab_size=len(SPECIAL) + len(alphabet) + merges,
        special_tokens=SPECIAL,
        initial_alphabet=alphabet,
        limit_alphabet=len(alphabet),  # left to choose, the trainer would break ties at random
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    # Unregistered, the special pieces can't be typed: a text that says "<pad>" is read as text.
    return json.dumps(json.loads(tokenizer.to_str()) | {"added_tokens": []})


def make_reader(vocabulary: str, max_length: int) -> TextReader:
    if max_length < 2:
        raise InputError(f"max_length must be at least 2, not {max_length}.")
    return TextReader(PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_str(vocabulary)), max_length)


def token_chunks(reader: TextReader, texts: Sequence[str]) -> Iterator[np.ndarray]:
    for start in range(0, max(1, len(texts)), CHUNK):
        yield np.fromiter((i for text in reader(texts[start : start + CHUNK])[0] for i in text.ids), np.int32)


def token_ids(reader: TextReader, texts: Sequence[str]) -> np.ndarray:
    """All the texts end to end, each closed by `</s>`."""
    return np.concatenate(list(token_chunks(reader, texts)))


@dataclass(frozen=True)
class Sentences:
    """Tokenised sentences in one flat array. Sentence i is ids[bounds[i] : bounds[i + 1]]."""

    ids: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, ids: np.ndarray) -> "Sentences":
        return cls(ids, np.concatenate([[0], np.flatnonzero(ids == END) + 1]))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)

    def pieces(self, rows: np.ndarray) -> np.ndarray:
        """The distinct ids that these sentences use."""
        chosen = np.bincount(rows, minlength=len(self.bounds) - 1) > 0
        return np.flatnonzero(np.bincount(self.ids[np.repeat(chosen, self.lengths)]))

    def padded(self, rows: np.ndarray) -> np.ndarray:
        """(T, B): a column for each of these sentences, padded at its end."""
        starts, ends = self.bounds[rows], self.bounds[rows + 1]
        places = starts + np.arange((ends - starts).max())[:, None]
        return np.where(places < ends, self.ids[np.minimum(places, ends - 1)], PAD).astype(np.int64)
