"""Zero-shot transfer: a classifier on frozen vectors, trained and tuned on English alone."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize
from torch import Tensor, nn

from lib.engine.device import evaluating, pick_device, seeded
from lib.engine.training import Objective, Recipe, train
from sentlab.data.source import subset
from sentlab.evaluation.similarity import Encoder


def hashed_ngrams(texts: Iterable[str]) -> np.ndarray:
    """The character n-gram baseline as vectors of a fixed width, which a classifier needs."""
    counter = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4), n_features=512, dtype=np.float32)
    return counter.transform(texts).toarray()


@dataclass(frozen=True)
class Documents:
    """Encodes a document as the mean of its sentences' vectors."""

    encoder: Encoder

    def encode(self, texts: str | Iterable[str], *, mixed_precision: bool = False) -> np.ndarray:
        documents = [re.split(r"(?<=\.)\s+|(?<=。)(?=.)", text.strip()) for text in texts]
        vectors = self.encoder.encode([s for d in documents for s in d], mixed_precision=mixed_precision)
        parts = np.split(vectors, np.cumsum([len(document) for document in documents])[:-1])
        return np.stack([part.mean(axis=0) for part in parts])


class Remembering:
    """Encodes each text once, however many tables hold it. No encoder means n-grams."""

    def __init__(self, encoder: Encoder | None) -> None:
        self._encode = partial(encoder.encode, mixed_precision=True) if encoder else hashed_ngrams
        self._known: dict[str, np.ndarray] = {}

    def encode(self, texts: str | Iterable[str], *, mixed_precision: bool = False) -> np.ndarray:
        texts = list(texts)
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known.update(zip(new, self._encode(new), strict=True))
        return np.stack([self._known[text] for text in texts])


def features(encoder: Encoder | None, table: pd.DataFrame) -> Tensor:
    """A text's unit vector or, for a pair, (p, h, p·h, |p−h|). The label is the last column."""
    encode: Callable[..., np.ndarray] = (
        partial(encoder.encode, mixed_precision=True) if encoder else hashed_ngrams
    )
    vectors = [torch.from_numpy(normalize(encode(table[column]))) for column in table.columns[:-1]]
    if len(vectors) == 1:
        return vectors[0]
    p, h = vectors
    return torch.cat([p, h, p * h, (p - h).abs()], dim=1)


class Classifier(Objective):
    """A network of tanh layers. Its examples are row numbers of `inputs`."""

    def __init__(self, inputs: Tensor, labels: Tensor, hidden: Sequence[int], dropout: float) -> None:
        super().__init__()
        # One scale for all features: a nearly constant one is not blown up, in English or elsewhere.
        self.inputs, self.labels, self.centre = inputs, labels, inputs.mean(dim=0)
        self.scale = inputs.var(dim=0).mean().sqrt().clamp(min=1e-9)
        widths = [inputs.shape[1], *hidden]
        layers = [m for a, b in pairwise(widths) for m in (nn.Dropout(dropout), nn.Linear(a, b), nn.Tanh())]
        self.layers = nn.Sequential(*layers, nn.Linear(widths[-1], int(labels.max()) + 1))

    def logits(self, inputs: Tensor) -> Tensor:
        return self.layers((inputs - self.centre) / self.scale)

    def forward(self, rows: Sequence[int]) -> Tensor:
        return F.cross_entropy(self.logits(self.inputs[list(rows)]), self.labels[list(rows)])

    def hits(self, inputs: Tensor, labels: Tensor) -> np.ndarray:
        with evaluating(self):
            return (self.logits(inputs).argmax(dim=1) == labels).cpu().numpy()

    def accuracy(self, inputs: Tensor, labels: Tensor) -> float:
        return float(self.hits(inputs, labels).mean())


def transfer_hits(
    encoder: Encoder | None,
    english: pd.DataFrame,
    dev: pd.DataFrame,
    tests: Sequence[pd.DataFrame],
    hidden: Sequence[int],
    recipe: Recipe,
    seeds: int = 1,
    dropout: float = 0.2,
) -> np.ndarray:
    """(seeds, the items of all `tests`): was it classified correctly? No encoder means n-grams."""
    classes, device = pd.Index(sorted(set(english.iloc[:, -1]))), pick_device()

    def tensors(table: pd.DataFrame) -> tuple[Tensor, Tensor]:
        labels = torch.from_numpy(classes.get_indexer(table.iloc[:, -1]))
        return features(encoder, table).to(device), labels.to(device)

    training, tuning, models = tensors(english), tensors(dev), []
    for seed in range(seeds):
        with seeded(seed):
            model = Classifier(*training, hidden, dropout).to(device)
        score = partial(model.accuracy, *tuning)
        train(model, range(len(english)), replace(recipe, seed=seed), dev_score=score, name="classifier")
        models.append(model)
    return np.hstack([[model.hits(*test) for model in models] for test in map(tensors, tests)])


def whole_premises(pairs: pd.DataFrame, limit: int) -> pd.DataFrame:
    """About `limit` of XNLI's rows, in its runs of three that share a premise; the same in any language."""
    runs = pd.Series(np.arange(len(pairs)) // 3, pairs.index)
    return pairs[runs.isin(subset(runs.drop_duplicates(), -(-limit // 3)))]


def cross_validated_hits(
    encoder: Encoder | None,
    tables: Mapping[str, pd.DataFrame],
    hidden: Sequence[int],
    recipe: Recipe,
    seeds: int = 1,
    dropout: float = 0.2,
    folds: int = 5,
) -> np.ndarray:
    """(seeds, languages, items), for tables that translate `tables["en"]` row by row.

    An item is judged by a classifier that has met it in no language. A tenth of the others are its dev set.
    """
    reader, english = Remembering(encoder), tables["en"]
    order = np.random.default_rng(0).permutation(len(english))
    hits = np.zeros((seeds, len(tables), len(english)), bool)
    for fold in np.array_split(order, folds):
        others = order[~np.isin(order, fold)]
        dev, training = (english.iloc[rows] for rows in np.split(others, [max(1, len(others) // 10)]))
        tests = [table.iloc[fold] for table in tables.values()]
        found = transfer_hits(reader, training, dev, tests, hidden, recipe, seeds, dropout)
        hits[:, :, fold] = found.reshape(seeds, len(tables), -1)
    return hits
