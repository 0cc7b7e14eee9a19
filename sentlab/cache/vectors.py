"""An encoder that keeps its vectors on disk, so that a text is encoded once, even across interrupted runs."""

import warnings
from collections.abc import Iterable, Sequence
from copy import copy

import numpy as np
import xxhash

from lib.engine.device import device_of, precision
from lib.engine.encoder import SentenceEncoder
from lib.engine.progress import progress, silence
from lib.engine.text import Text, TruncationWarning
from sentlab.cache.fingerprint import fingerprint
from sentlab.cache.states import Store
from sentlab.core.places import cache_folder

BLOCK = 1_024  # texts; an interruption loses no more


class Remembered(SentenceEncoder):
    """It computes in one precision, so one set of vectors serves every caller."""

    def __init__(self, encoder: SentenceEncoder, mixed_precision: bool = False) -> None:
        super().__init__(encoder.backbone, copy(encoder.reader))
        self.encoder, self.dimension = encoder, encoder.dimension
        self.adopt(encoder.usage)
        device = device_of(encoder)
        self.bf16 = mixed_precision and precision(device) == "bf16"
        self.store = Store(cache_folder() / "vectors" / fingerprint(encoder, device.type, self.bf16))

    def _name(self, text: Text) -> bytes:
        return xxhash.xxh3_128_digest(ascii((self.reader.prefix, text)).encode())

    def prepare(self, texts: Iterable[Text]) -> None:
        """Encode those that are not there yet, under one progress bar."""
        names, row = {text: self._name(text) for text in texts}, np.empty(self.dimension, np.float32)
        self.store.refresh()
        found = self.store.read((name, row) for name in names.values())
        # By length, so that a block's batches need little padding.
        missing = sorted((text for text in names if names[text] not in found), key=len, reverse=True)
        if not missing:
            return
        self.store.folder.mkdir(parents=True, exist_ok=True)
        encoder = self.encoder.with_prompt(self.reader.prefix)
        with progress("encoding", len(names), len(found), unit="text") as bar:
            for start in range(0, len(missing), BLOCK):
                block = missing[start : start + BLOCK]
                with silence(), warnings.catch_warnings(action="ignore", category=TruncationWarning):
                    self.store.add(zip(map(self._name, block), encoder.infer(block, self.bf16), strict=True))
                bar.update(len(block))

    def infer(self, texts: Sequence[Text], mixed_precision: bool = False) -> np.ndarray:
        self.prepare(texts)
        vectors = np.full((len(texts), self.dimension), np.nan, np.float32)  # `encode` refuses what stays so
        self.store.read(zip(map(self._name, texts), vectors, strict=True))
        return vectors
