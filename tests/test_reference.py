"""Published models and real data. These download 3 GB, so they run only if SENTLAB_TEST_DATA is set."""

import os
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

import lib
from lib.sbert import BiEncoder
from sentlab.data.models import SBERT
from sentlab.data.source import Data
from sentlab.evaluation.similarity import spearman
from sentlab.studies.ready_made import score_ready_made
from sentlab.studies.sbert.tasks import Similarity
from sentlab.trials.trial import Trial

WHERE = os.environ.get("SENTLAB_TEST_DATA")
BERT, MINILM = "google-bert/bert-base-uncased", "sentence-transformers/all-MiniLM-L6-v2"
OTHERS = [
    "distilbert/distilbert-base-uncased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/all-mpnet-base-v2",
]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not WHERE, reason="set SENTLAB_TEST_DATA to hub or a data folder"),
]


@pytest.mark.filterwarnings("ignore::lib.engine.text.TruncationWarning")
@pytest.mark.parametrize("name", [BERT, MINILM, *OTHERS])
def test_vectors_equal_sentence_transformers(name, texts):
    texts = [*texts, "  spaces around  ", "tea\nfor two", "渡轮中午开", *(f"Gate {n}" for n in range(600))]
    # In fp32 the oracle's own rounding reaches 8e-6, on raw BERT's vector for the empty text.
    ours, oracle = lib.load(name), SentenceTransformer(name, device="cpu").double()
    for batch in (
        texts,
        texts[:9],
        ["far too long " * 200],
    ):  # with prepacked weights, without, and truncated
        errors = abs(ours.encode(batch) - oracle.encode(batch))
        # Twelve layers of fp32 rounding differ by processor, and can carry a lone number past 1e-5.
        assert np.quantile(errors, 0.99) < 1e-5 and errors.max() < 3e-5


def test_the_code_that_lesson_01_offers_to_copy_gives_the_lessons_cosines():
    cells = nbformat.read(Path(__file__).parents[1] / "notebooks/01_sbert_embeddings.ipynb", 4).cells
    lesson = "\n".join(cell.source for cell in cells)
    (snippet,) = re.findall(r"```python\n(.*?)```", lesson, re.DOTALL)
    names = {}
    exec(snippet + "\n" + re.search(r"^texts = .*", lesson, re.MULTILINE)[0], names)
    ours = lib.load(MINILM)
    vectors = ours.encode(names["texts"])
    np.testing.assert_allclose(names["cosines"].cpu(), ours.similarity(vectors, vectors), atol=1e-5)


def test_minilm_on_stsb():
    test = Data(WHERE).pairs("stsb", "test")
    assert spearman(lib.load(MINILM).score(test.text_a, test.text_b), test.label) == pytest.approx(
        82.03, abs=0.01
    )


@pytest.mark.parametrize(("name", "published"), [("STSb", 77.03), ("STS13", 76.53), ("STS16", 74.30)])
def test_the_authors_checkpoint_gives_the_papers_table_1(name, published):
    items = Trial(0, Data(WHERE)).perform(score_ready_made, {"task": Similarity((name,)), "model": SBERT})
    assert spearman(items["value"], items["gold"]) == pytest.approx(published, abs=0.1)


def test_raw_bert_on_stsb():
    test, bert = Data(WHERE).pairs("stsb", "test"), lib.load(BERT)
    vectors = BiEncoder(bert.backbone, bert.reader, ["mean", "cls"]).encode([*test.text_a, *test.text_b])
    for pooled, expected in zip(np.hsplit(vectors, 2), (47.29, 20.30), strict=True):
        cosines = bert.similarity(*np.split(pooled, 2)).diagonal()
        assert spearman(cosines, test.label) == pytest.approx(expected, abs=0.01)


@pytest.mark.filterwarnings("ignore:sts-test.csv")
def test_publishers_own_files():
    if not (files := Path(WHERE, "files")).is_dir():
        pytest.skip("the data folder has no files/")
    tabs, commas = (lib.read_pairs(files / name) for name in ("sts-test.csv", "stsb-en-test.csv"))
    assert len(tabs) == 1_379 and tabs.equals(commas)
    mrpc = lib.read_pairs(files / "msr_paraphrase_test.txt")
    assert (len(mrpc), mrpc["label"].sum()) == (1_725, 1_147)
    with pytest.raises(lib.InputError, match="relatedness_score.*entailment_judgment"):
        lib.read_pairs(files / "SICK_trial.txt")
    assert len(lib.read_pairs(files / "SICK_trial.txt", label="relatedness_score", scale="1-5")) == 500
