"""All that a notebook calls, apart from `lib`'s papers and its own study."""

from lib.engine import packing
from lib.engine.device import autocast, pick_device, seeded
from lib.engine.neighbours import top_k
from lib.engine.progress import quiet
from lib.engine.text import TextReader
from lib.engine.training import Recipe
from lib.folders.pretrained import locate
from lib.folders.sbert import load_cross_encoder
from sentlab.cache.checksums import checksum
from sentlab.core.kinds import one_of
from sentlab.data import phrasebook, splits
from sentlab.data.catalogue import MissingData
from sentlab.data.languages import TATOEBA, short_code
from sentlab.data.models import (
    BERT,
    LABSE,
    MINILM,
    MS_MARCO,
    MULTILINGUAL_BERT,
    MULTILINGUAL_MINILM,
    ROBERTA,
    TINY,
)
from sentlab.data.sample import EXAMPLES
from sentlab.data.source import Data, rows, subset
from sentlab.data.splits import cross_topic, groups_of, sentences, without
from sentlab.evaluation import timing, transfer
from sentlab.evaluation.answers import exact_match, overlap_f1
from sentlab.evaluation.binary import average_precision, partial_auc
from sentlab.evaluation.bitext import MiningArm, f1_of, held_out_counts
from sentlab.evaluation.intervals import (
    Arm,
    Estimate,
    Suite,
    TaskMean,
    ThresholdArm,
    contrast,
    over_seeds,
    ratio,
    spread_ratio,
)
from sentlab.evaluation.pool import Pool, by_bm25, by_vectors, recall
from sentlab.evaluation.probes import majority_hits, probe_features, probe_hits
from sentlab.evaluation.retrieval import cosines, retrieval_hits
from sentlab.evaluation.similarity import predict, sts_score, tfidf_cosines, tfidf_triplet_hits, triplet_hits
from sentlab.evaluation.transfer import transfer_hits, whole_premises
from sentlab.lesson import plots, show
from sentlab.lesson.curves import training_curves
from sentlab.lesson.exercises import check
from sentlab.lesson.run import Run
from sentlab.readers import bitext
from sentlab.trials.results import METRICS
from sentlab.trials.verdicts import Condition, deciding
from sentlab.workbench import STUDENT, TEACHER, output
from sentlab.workbench.judging import UNTOUCHED
from sentlab.workbench.losses import SEARCH_RECIPE, STUDENT_RECIPE, Ranking, with_negatives
from sentlab.workbench.rivals import Rivals
from sentlab.workbench.silver import near_misses, vetted
from sentlab.workbench.steps import Options, audit_files, split_pairs
from sentlab.workbench.training import layers_to_freeze, suited

__all__ = [
    # A run, and what it shows
    "check",
    "plots",
    "Run",
    "show",
    # Models and training
    "autocast",
    "load_cross_encoder",
    "MINILM",
    "packing",
    "pick_device",
    "Recipe",
    "seeded",
    "TINY",
    "top_k",
    # Data
    "phrasebook",
    "rows",
    "sentences",
    "subset",
    # Intervals and verdicts
    "Arm",
    "Condition",
    "Estimate",
    "Suite",
    # The workbench
    "Ranking",
    "STUDENT",
    "with_negatives",
    # Scores and baselines
    "cosines",
    "partial_auc",
    "predict",
    "retrieval_hits",
    "tfidf_cosines",
    "timing",
    "transfer",
    "quiet",
    "TextReader",
    "locate",
    "checksum",
    "one_of",
    "splits",
    "MissingData",
    "TATOEBA",
    "short_code",
    "BERT",
    "LABSE",
    "MS_MARCO",
    "MULTILINGUAL_BERT",
    "MULTILINGUAL_MINILM",
    "ROBERTA",
    "EXAMPLES",
    "Data",
    "cross_topic",
    "groups_of",
    "without",
    "exact_match",
    "overlap_f1",
    "average_precision",
    "MiningArm",
    "f1_of",
    "held_out_counts",
    "TaskMean",
    "ThresholdArm",
    "contrast",
    "over_seeds",
    "ratio",
    "spread_ratio",
    "Pool",
    "by_bm25",
    "by_vectors",
    "recall",
    "majority_hits",
    "probe_features",
    "probe_hits",
    "sts_score",
    "tfidf_triplet_hits",
    "triplet_hits",
    "transfer_hits",
    "whole_premises",
    "training_curves",
    "bitext",
    "METRICS",
    "deciding",
    "TEACHER",
    "output",
    "UNTOUCHED",
    "SEARCH_RECIPE",
    "STUDENT_RECIPE",
    "Rivals",
    "near_misses",
    "vetted",
    "Options",
    "audit_files",
    "split_pairs",
    "layers_to_freeze",
    "suited",
]
