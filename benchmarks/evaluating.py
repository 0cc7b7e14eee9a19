"""`sentlab evaluate` on the seven STS sets, beside sentence-transformers and, if installed, mteb."""

import io
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from contest import BERT, OURS, Row, require, row, take_turns
from datasets import Dataset, DatasetDict
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.evaluation import EmbeddingSimilarityEvaluator

from sentlab.cli.main import main
from sentlab.data.catalogue import CATALOGUE
from sentlab.data.source import Data
from sentlab.studies.sbert.claims import STS_SETS

PART = 24  # the first so-manyth of each set, since a peer takes 20 minutes for all of them
BATCH = 16  # the peer's best on STSb's sentences


def _ours(data: str) -> list[float]:
    """The whole command with an empty cache, so loading the model and the intervals count."""
    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, SENTLAB_CACHE=cache),
        redirect_stdout(io.StringIO()) as printed,
        redirect_stderr(io.StringIO()),
    ):
        main(["evaluate", BERT, "--data", data, "--json"])
    return [one["score"] for one in json.loads(printed.getvalue())["scores"]]


def _evaluator(sets: list[pd.DataFrame]) -> list[float]:
    model = SentenceTransformer(BERT, device="cpu")
    evaluators = (EmbeddingSimilarityEvaluator(*(list(x[c]) for c in x), batch_size=BATCH) for x in sets)
    return [100 * evaluator(model)["spearman_cosine"] for evaluator in evaluators]


def _mteb(sets: list[pd.DataFrame]) -> list[float]:
    import mteb  # type: ignore[import-not-found, unused-ignore]

    model, scores = SentenceTransformer(BERT, device="cpu"), []
    for pairs in sets:
        task = mteb.get_task("STS13")  # for its protocol; the rows are ours
        task.dataset, task.data_loaded = DatasetDict(test=Dataset.from_pandas(pairs)), True
        options = {"cache": None, "show_progress_bar": False, "encode_kwargs": {"batch_size": BATCH}}
        scores.append(100 * mteb.evaluate(model, task, **options).task_results[0].get_score())
    return scores


def seven_sets(data: Data, rounds: int) -> Iterator[tuple[str, Row]]:
    sets, found = [], dict[str, list[float]]()
    with tempfile.TemporaryDirectory() as folder:
        for name in STS_SETS.values():
            whole, (low, high) = data.table(name, "test"), CATALOGUE[name].scale or (0, 1)
            sets.append(pairs := whole.head(len(whole) // PART))
            (path := Path(folder, name, "default", "test.parquet")).parent.mkdir(parents=True)
            pairs.assign(score=low + (high - low) * pairs["score"]).to_parquet(path)
        rivals = {
            OURS: lambda: found.update(ours=_ours(folder)),
            "sentence-transformers' evaluator": lambda: found.update(evaluator=_evaluator(sets)),
        }
        if find_spec("mteb"):
            rivals["mteb"] = lambda: found.update(mteb=_mteb(sets))
        seconds = take_turns(rivals, rounds)
    difference = require(np.ptp(list(found.values()), axis=0).max(), 0.1, "The scores")
    pairs = pd.concat(sets)
    facts = {"difference": difference, "distinct_texts": len({*pairs["sentence1"], *pairs["sentence2"]})}
    yield "evaluate on the seven STS sets, BERT-base", row(seconds, len(pairs), "pairs", 1.5, **facts)
