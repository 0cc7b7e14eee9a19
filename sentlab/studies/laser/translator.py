"""One LASER model inside a trial. Lesson 06 finds in the cache the models that 05 has trained this way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from lib.files import atomic
from lib.laser.batches import upsampled
from lib.laser.decoder import Centre
from lib.laser.encoder import CentredBiLSTM, LaserEncoder
from sentlab.cache.checksums import checksum
from sentlab.data import parallel
from sentlab.data.source import subset
from sentlab.data.splits import uses_any
from sentlab.evaluation.retrieval import mean_accuracy
from sentlab.lesson.run import Run
from sentlab.studies.laser import benchmarks
from sentlab.studies.laser.lab import Hyperparameters, Tables, build, recipe_of, routes_of
from sentlab.trials.trial import Trial

NEWS = ("es", "de", "fr", "ru", "tr", "zh", "ja")  # the languages that may have `parallel_news`
TINY = {"merges": 30, "embedding": 8, "hidden": 6, "decoder_hidden": 10, "batch_tokens": 200}  # for a probe
FEW_PAIRS = 40  # from which a probe builds its model


@dataclass(frozen=True)
class Text:
    """Which parallel text. Arms that share it are tested on the same held-out sentences."""

    languages: Sequence[str]
    news: Sequence[str] = ()  # the languages whose news text joins their everyday sentences
    folder: str = ""  # of a reader's aligned files, in place of both
    checksum: str = ""  # of that folder, so that evidence goes stale when its files change
    words: int = 0  # keep only short sentences of so many common English words; 0 keeps all
    pairs: Mapping[str, int] = field(default_factory=dict)  # train on at most so many in a language


def text_for(run: Run, languages: Sequence[str], folder: str = "") -> Text:
    """All that this run's source has. The built-in sample has no news."""
    if folder:
        return Text(languages, folder=folder, checksum=checksum(Path(folder).expanduser()).decode())
    wanted = [] if run.data.kind == "sample" and not run.replay else [x for x in languages if x in NEWS]
    return Text(languages, [x for x in wanted if run.has("parallel_news", "train", f"en-{x}")])


def _cleared(tables: Tables, sets: benchmarks.Benchmarks, words: int) -> parallel.Corpus:
    if words:  # of so little text, a larger share is held out
        return parallel.prepare(parallel.plain(tables, words), sets.sentences(), share=0.2)
    return parallel.prepare(tables, sets.sentences())


class Translator:
    """The benchmarks (`sets`), the text without them (`corpus`), and the `model` with its `batches`."""

    def __init__(self, trial: Trial, design: Hyperparameters, text: Text) -> None:
        sizes: dict[str, Any] = {key: trial.size(getattr(design, key), tiny) for key, tiny in TINY.items()}
        self.trial, self.design = trial, replace(design, seed=trial.seed, **sizes)
        self.sets = benchmarks.load(trial.data, lambda note: None)
        self.corpus = self._corpus(text)
        self.pairs = {x: subset(self.corpus.train[x], text.pairs.get(x)) for x in design.languages}
        pairs = trial.size(self.pairs, {x: table.head(FEW_PAIRS) for x, table in self.pairs.items()})
        inference = self._inference(bool(text.words)) if design.nli else None
        self.model, self.batches = build(self.design, pairs, trial.stages, inference)
        self.encoder = self.model.encoder

    def _corpus(self, text: Text) -> parallel.Corpus:
        """Clearing it takes a minute, so the cache keeps it, under the fingerprints of what was read."""
        tables, stages = {x: self._read(text, x) for x in text.languages}, self.trial.stages
        read = {label: about["fingerprint"] for label, about in self.trial.data.used.items()}
        key = stages.key(_cleared, parallel.Corpus, replace(text, pairs={}), read)

        def write(path: Path) -> None:
            with atomic(path) as scratch, scratch.open("wb") as file:
                np.save(file, np.frombuffer(_cleared(tables, self.sets, text.words).packed(), np.uint8))

        return parallel.Corpus.unpacked(stages.on_disk(key, write).tobytes())

    def _read(self, text: Text, language: str) -> pd.DataFrame:
        if text.folder and self.trial.data.kind != "probe":
            return parallel.from_folder(Path(text.folder).expanduser(), language)
        parts = [parallel.published(self.trial.data, language)]
        if language in text.news:
            parts.append(self.trial.data.table("parallel_news", "train", f"en-{language}"))
        return pd.concat(parts, ignore_index=True)

    def _inference(self, short: bool) -> pd.DataFrame:
        pairs = self.sets.xnli.train
        if short:  # or the NLI pairs would cost more than the translations
            longer = pairs.iloc[:, :2].map(len).max(axis=1)
            pairs = pairs[longer <= longer.quantile(0.25)]
        held_out = [
            text
            for table in (*self.corpus.dev.values(), *self.corpus.test.values())
            for text in table["english"]
        ]
        pairs = pairs[~self.trial.array(uses_any, pairs, [*self.sets.sentences(), *held_out])]
        return self.trial.size(pairs, pairs.head(FEW_PAIRS))

    def held_out(self, split: str, languages: Sequence[str], limit: int = 1_000) -> pd.DataFrame:
        """Sentences that exist in all of these languages, a column each. English may be among them."""
        tables = getattr(self.corpus, split)
        return subset(parallel.aligned(tables, [x for x in languages if x != "en"]), limit)[list(languages)]

    def every_pair(self, split: str, languages: Sequence[str], limit: int = 1_000) -> list[pd.DataFrame]:
        """A held-out set for each two of these languages that share some sentences."""
        sets = (self.held_out(split, two, limit) for two in combinations(languages, 2))
        return [pairs for pairs in sets if len(pairs)]

    def some_pairs(self, each: int = 1_500) -> tuple[list[str], list[str]]:
        """Training sentences, up to so many of each language, and their English."""
        pairs = pd.concat([subset(table, each) for table in self.pairs.values()])
        return list(pairs["non_english"]), list(pairs["english"])

    def readings(self, language: str) -> float:
        """How often one update reads each of this language's pairs into English, on average."""
        routes = routes_of(self.design)
        sizes = [len(parallel.translations(self.pairs, *route)) for route in routes]
        supplied = upsampled(sizes, 0.5)[routes.index((language, "en"))]
        return float(supplied / len(self.pairs[language]) * self.design.batches / len(self.batches))

    def train(self, dev: Sequence[pd.DataFrame] | None = None, updates: int | None = None) -> Self:
        """`dev` is only watched. By default, it is the first three languages into English."""
        if dev is None:
            dev = [self.held_out("dev", [language, "en"]) for language in self.design.languages[:3]]
        watched = [pairs for pairs in dev if len(pairs)]
        score = partial(mean_accuracy, self.encoder, watched) if watched else None
        recipe = recipe_of(replace(self.design, updates=updates or self.design.updates))
        self.trial.train(self.model, self.batches, recipe, score)
        return self


def centred(translator: Translator) -> LaserEncoder:
    """An encoder of the vectors that the decoder has read: with `centre`, they lack the training mean."""
    encoder, first = translator.encoder, translator.model.decoder.receive[0]
    if not isinstance(first, Centre):
        return encoder
    return LaserEncoder(CentredBiLSTM.of(encoder.backbone, first.mean), encoder.reader).eval()
