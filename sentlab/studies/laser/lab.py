"""LASER's designs, and how one becomes a model with its batches and its recipe."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lib import laser
from lib.engine.device import pick_device, seeded
from lib.engine.training import Recipe
from lib.laser.batches import NLI_PAIRS
from lib.laser.vocabulary import make_reader, token_chunks
from sentlab.cache.stages import Stages
from sentlab.data import parallel
from sentlab.data.source import subset

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Hyperparameters:
    """One training run. The defaults are the paper's."""

    languages: Sequence[str]  # beside English
    targets: Sequence[str] = ("en", "es")
    merges: int = 50_000
    embedding: int = 320
    hidden: int = 512  # in each direction
    layers: int = 5
    decoder_hidden: int = 2_048
    batch_tokens: int = 4_000  # on the longer side
    batches: int = 32  # in one update
    updates: int = 0  # 0 means 17 epochs
    learning_rate: float = 1e-3
    decay: bool = False  # a short warm-up, then a linear fall to zero
    weight_decay: float = 0.0
    dropout: float = 0.1  # in the encoder
    vector_dropout: float = 0.1
    word_dropout: float = 0.0  # of the decoder's inputs
    gain: float = 1.0  # on the embeddings
    centre: bool = False  # the decoder reads a vector less its batch's mean
    nli: float = 0.0
    contrastive: float = 0.0  # not the paper's
    seed: int = 0
    shortcut: bool = False  # from the vector to the decoder's softmax
    longest: int = 0  # pieces on either side of a training pair; 0 keeps all
    nli_pairs: int = NLI_PAIRS  # with each batch, if `nli` is above 0
    vocabulary_sample: int = 40_000  # sentences a language, so that a large one can't take all the merges
    max_length: int = 200  # pieces


PAPER_LOSS, CONTRASTIVE = "the paper's loss", "with contrastive term (not the paper's)"
NGRAMS, LONGER = "character n-grams", "centred, trained longer"
SMALL = Hyperparameters((), batches=1, decay=True, weight_decay=0.1, gain=16, centre=True, dropout=0.0)
BASES = {
    "quick": replace(SMALL, merges=300, embedding=32, decoder_hidden=64, batch_tokens=400, gain=4),
    "laptop": replace(
        SMALL,
        merges=3_000,
        embedding=128,
        decoder_hidden=256,
        batch_tokens=800,
        vector_dropout=0.2,
        word_dropout=0.1,
    ),
    "paper": Hyperparameters(()),
}
LAPTOP = replace(BASES["laptop"], gain=8, word_dropout=0.4, shortcut=True, longest=40)
MAIN = {  # what the lessons start from
    "quick": replace(BASES["quick"], shortcut=True),
    "laptop": LAPTOP,
    "paper": BASES["paper"],
    "gpu": replace(LAPTOP, embedding=320, decoder_hidden=1_024, batch_tokens=4_000, longest=60),
}


def routes_of(design: Hyperparameters) -> list[tuple[str, str]]:
    """Every language into every other target. A lone target can be read only by copying it."""
    sources = ["en", *design.languages]
    lone = len(design.targets) == 1
    return [(source, target) for source in sources for target in design.targets if source != target or lone]


def tokenise(vocabulary: str, texts: Sequence[str], max_length: int) -> Iterator[np.ndarray]:
    """Token ids, a piece at a time, from arguments that can be a cache's key."""
    return token_chunks(make_reader(vocabulary, max_length), texts)


def build(
    design: Hyperparameters, tables: Tables, stages: Stages, inference: pd.DataFrame | None = None
) -> tuple[laser.Translation, laser.Schedule]:
    """The untrained model, and its batches, which are read from memory-mapped files."""
    english = parallel.translations(tables, "en", "en")["source"]
    columns = [english, *(table["non_english"] for table in tables.values())]
    sample = [text for column in columns for text in subset(column, design.vocabulary_sample)]
    vocabulary = str(stages.array(laser.learn_vocabulary, sample, design.merges))
    reader = make_reader(vocabulary, design.max_length)

    pairs = {route: parallel.translations(tables, *route) for route in routes_of(design)}
    parts = [*pairs.values(), *([] if inference is None else [inference.iloc[:, :2]])]
    numbers, texts = pd.factorize(np.concatenate([part.to_numpy(object).ravel() for part in parts]))
    rows = np.split(numbers.reshape(-1, 2), np.cumsum([len(part) for part in parts])[:-1])
    ids = stages.mapped(tokenise, vocabulary, texts.tolist(), design.max_length)
    sentences = laser.Sentences(ids, stages.park(laser.Sentences.of(ids).bounds))
    routes = [laser.Route(*route, some) for route, some in zip(pairs, rows, strict=False)]
    if design.longest:
        short = sentences.lengths <= design.longest
        routes = [replace(route, pairs=route.pairs[short[route.pairs].all(axis=1)]) for route in routes]
    labelled = None if inference is None else np.column_stack([rows[-1], inference["label"]])
    # Centring a batch of one language would hide that language's offset, and so never correct it.
    schedule = laser.make_schedule(
        sentences, routes, design.batch_tokens, mixed=design.centre, inference=labelled
    )

    pieces = len(reader.tokenizer)
    used = {
        target: sentences.pieces(np.concatenate([r.pairs[:, 1] for r in routes if r.target == target]))
        for target in design.targets
    }
    with seeded(design.seed):
        network = laser.BiLSTM(
            pieces, design.embedding, design.hidden, design.layers, design.gain, design.dropout
        )
        decoder = laser.Decoder(
            pieces,
            used,
            vector=2 * design.hidden,
            embedding=design.embedding,
            hidden=design.decoder_hidden,
            gain=design.gain,
            centre=design.centre,
            dropout=design.vector_dropout,
            word_dropout=design.word_dropout,
            shortcut=design.shortcut,
        )
        model = laser.Translation(
            laser.LaserEncoder(network, reader), decoder, design.nli, design.contrastive
        )
    schedule = replace(schedule, pairs=stages.park(schedule.pairs), nli_pairs=design.nli_pairs)
    return model.to(pick_device()).eval(), schedule


def recipe_of(design: Hyperparameters) -> Recipe:
    return (Recipe if design.decay else laser.ConstantRate)(
        epochs=17,
        steps=design.updates or None,
        batch_size=design.batches,
        accumulate=design.batches,
        learning_rate=design.learning_rate,
        warmup=0.03,
        weight_decay=design.weight_decay,
        clip=5.0,
        evaluations=10,
        keep_best=False,
        seed=design.seed,
    )
