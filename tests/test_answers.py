"""`sentlab improve` on pairs with no labels."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.evaluation import InformationRetrievalEvaluator
from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss
from sentence_transformers.util import cos_sim, dot_score

import lib
from lib.engine.encoder import Usage
from lib.sbert.in_batch import InBatch
from sentlab.cache.stages import Stages
from sentlab.cli.main import main
from sentlab.evaluation.pool import Pool, by_bm25, by_vectors, mrr, recall
from sentlab.workbench import judging
from sentlab.workbench.evaluators import RetrievalEvaluator
from sentlab.workbench.losses import Ranking, with_negatives
from sentlab.workbench.rivals import Rivals
from sentlab.workbench.silver import near_misses, vetted
from sentlab.workbench.split import make_split
from sentlab.workbench.steps import Options, audit_files, split_pairs

PROMPTS = {"query": "ask ", "document": "tell "}
TRIPLES = [("red kite", "a bird", "a toy"), ("tax form", "paper", "a shape"), ("old oak", "a tree", "a boat")]


def pairs_of(rows):
    pairs = pd.DataFrame(list(rows), columns=["text_a", "text_b"])
    return pairs.assign(label=1.0, row=pairs.index + 2)


def faq(count):
    words = ["".join(letters) for letters in np.random.default_rng(0).choice(list("abcdefgh"), (count, 6))]
    return pairs_of((f"=is {w} {words[i - 1]}", f"<b> {w} is") for i, w in enumerate(words))


@pytest.mark.parametrize(("columns", "measure"), [(2, "cosine"), (3, "cosine"), (2, "dot")])
def test_the_loss_and_its_gradient_are_sentence_transformers(tiny, encoder, columns, measure):
    encoder.adopt(Usage(PROMPTS, measure=measure))
    batch, oracle = [row[:columns] for row in TRIPLES], SentenceTransformer(tiny(), device="cpu").eval()
    texts = [[("tell " if i else "ask ") + row[i] for row in batch] for i in range(columns)]
    length = np.linalg.norm(oracle.encode(sum(texts, [])), axis=1).mean()
    scale, compare = (20, cos_sim) if measure == "cosine" else (20 / float(length) ** 2, dot_score)
    loss = MultipleNegativesRankingLoss(oracle, scale, compare)
    theirs, ours = loss(list(map(oracle.preprocess, texts)), None), InBatch(encoder)(batch)
    assert ours.item() == pytest.approx(theirs.item(), abs=1e-4)
    (theirs + ours).backward()
    gradients = (
        model.embeddings.word_embeddings.weight.grad for model in (oracle[0].model, encoder.backbone)
    )
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


def test_a_right_answer_is_never_a_negative(encoder):
    objective = InBatch(encoder)
    assert objective([("tea", "a drink"), ("milk", "A drink!")]).item() == 0
    assert objective([("tea", "a drink"), ("tea", "a leaf")]).item() == 0
    batch = [("tea", "a drink"), ("milk", "a drink"), ("oak", "a tree")]
    cosines = encoder.similarity(
        encoder.encode(["tea", "milk", "oak"]), encoder.encode(["a drink", "a tree"])
    )
    once = torch.nn.functional.cross_entropy(20 * torch.tensor(cosines), torch.tensor([0, 0, 1]))
    assert objective(batch).item() == pytest.approx(once.item(), abs=1e-4)
    with objective.learning([("tea", "a drink"), ("tea", "a leaf")]):
        assert objective([("tea", "a drink", "a leaf")]).item() == 0
        assert objective([("tea", "a drink", "a tree")]).item() > 0


@pytest.mark.parametrize("measure", ["dot", "manhattan"])
def test_the_ranking_loss_follows_the_models_prompts_and_similarity(encoder, measure):
    encoder.adopt(Usage(PROMPTS, measure=measure))
    a, b, _ = zip(*TRIPLES[:2], strict=True)
    vectors = encoder.encode([f"ask {text}" for text in a] + [f"tell {text}" for text in b])
    length = np.linalg.norm(vectors, 1 if measure == "manhattan" else 2, axis=1).mean()
    first, second = encoder.score(a, b) / length ** (1 + (measure == "dot"))
    loss = Ranking(encoder)(list(zip(a, b, (1, 0), strict=True)))
    assert loss.item() == pytest.approx(np.logaddexp(0, 20 * (second - first)), abs=1e-4)


def test_mrr_and_recall_are_sentence_transformers(tiny, encoder):
    encoder.adopt(Usage(PROMPTS))
    pairs = faq(30)
    ranks = Pool(pairs[:20], pairs.text_b).ranks(partial(by_vectors, encoder))[:, 0]
    questions, answers = (
        {str(i): text for i, text in some.items()} for some in (pairs.text_a[:20], pairs.text_b)
    )
    theirs = InformationRetrievalEvaluator(
        questions,
        answers,
        {i: {i} for i in questions},
        mrr_at_k=[30],
        query_prompt="ask ",
        corpus_prompt="tell ",
    )(SentenceTransformer(tiny(), device="cpu"))
    expected = [100 * theirs[f"cosine_{name}"] for name in ("mrr@30", "recall@1", "recall@10")]
    assert [mrr(ranks), recall(ranks, 1), recall(ranks, 10)] == pytest.approx(expected)


def test_ranks_by_hand():
    pool = Pool(pairs_of([("q", "a"), ("Q?", "b"), ("a", "c"), ("r", "A!")]), ["d", "c"])
    assert pool.answers == ["a", "b", "c", "d"] and pool.right == [[0, 1], [2], [0]]
    scores = [[1, 3, 5, 0], [9, 0, 1, 0], [0, 0, 0, 0]]  # the better of two; not itself; all tied
    assert pool.ranks(lambda questions, answers: np.array(scores))[:, 0].tolist() == [2, 1, 2.5]
    assert Pool(pairs_of([("?", "!"), ("cod", "...")])).ranks(by_bm25)[:, 0].tolist() == [1.5, 1.5]


def test_a_hard_negative_is_wrong_to_the_teacher_too():
    gold = pairs_of([("red kite", "kite nests"), ("red box", "a red kite"), ("tax", "a red form")])
    candidates = near_misses(gold)
    assert candidates.text_b[:3].tolist() == ["kite nests", "a red kite", "a red form"]
    assert candidates.label.tolist() == [1, 0, 0, 1, 0, 1]
    silver = vetted(candidates, np.array([0.5, 0.9, 0.2, 0.5, 0.6, 0.1]))
    assert with_negatives(gold, silver) == [
        ("red kite", "kite nests", "a red form"),
        ("red box", "a red kite"),
        ("tax", "a red form"),
    ]


def test_pushing_the_training_answers_away_is_no_gain():
    pairs, rng = faq(1_000).drop_duplicates("text_b"), np.random.default_rng(0)
    split = make_split(pairs)
    evaluator, trained_on = RetrievalEvaluator(split, pairs.text_b, Stages()), set(split.train.text_b)
    board = judging.Scoreboard(evaluator)

    def search(push, skill, questions, answers):
        right = np.array([[q[4:10] == a[4:10] for a in answers] for q in questions])
        return rng.random(right.shape) - push * np.array([a in trained_on for a in answers]) + skill * right

    def enter(name, push, skill):
        board.evaluations[name] = evaluator.from_ranks(evaluator.pool.ranks(partial(search, push, skill)))

    enter("untouched", -9, 0)
    enter("gold only", 9, 0)
    verdict = board.verdict()
    assert verdict.gain.low > 0 and not verdict.improved and "no better than chance" in str(verdict)
    enter("gold only", 0, 0.3)
    assert board.verdict().improved


@pytest.mark.parametrize(
    ("header", "row", "options", "message"),
    [
        ("question,answer", "{q},{a}", {}, ""),
        ("Answer;Question", "{a};{q}", {}, ""),
        ("", "{q}\t{a}", {}, ""),
        ("id,question,answer", "{i},{q},{a}", {}, ""),
        ("question,answer,match", "{q},{a},yes", {}, ""),
        ("question,answer,team", "{q},{a},billing", {"label": "none"}, ""),
        ("question,answer,team", "{q},{a},billing", {"group": "team"}, ""),
        ("question,answer,team", "{q},{a},billing", {}, "say --label none"),
        ("question,answer,label", "{q},{a},", {}, "no column of labels"),
        ("question,answer", "{q},{a}", {"scale": "0-5"}, "needs three columns"),
        ("question", "{q}", {}, "Separate them"),
    ],
)
def test_pairs_with_no_labels_are_read_or_asked_about(header, row, options, message, tmp_path):
    rows = [(f"Where is gate {i}?", f"Gate {i} is by the lift.") for i in range(12)]
    lines = [header] * bool(header) + [row.format(i=i, q=q, a=a) for i, (q, a) in enumerate(rows)]
    (path := tmp_path / "faq.csv").write_text("\n".join(lines))
    if message:
        with pytest.raises(lib.InputError, match=message):
            audit_files(Options(path, **options))
        return
    [found] = audit_files(Options(path, **options))
    assert found.positive and list(zip(found.pairs.text_a, found.pairs.text_b, strict=True)) == rows


def test_a_test_file_of_answers_is_searched_with_all_the_others(tiny, tmp_path):
    pairs, files = faq(90), (tmp_path / "faq.csv", tmp_path / "test.csv")
    pairs.loc[88:, ["text_a", "text_b"]] = [("is a == b", "a == b"), ("is a != b", "a != b")]  # stay two
    for part, path in zip((pairs[:65], pairs[65:]), files, strict=True):
        part[["text_a", "text_b"]].to_csv(path, index=False)
    audits = audit_files(options := Options(files[0], test=files[1], model=tiny(), teacher=None))
    evaluator = Rivals(options, audits, split_pairs(options, audits)).evaluator
    assert evaluator.remarks() == ["Each of 25 test questions searched all 90 answers."]
    pairs[65:].assign(label=np.arange(25) % 2).to_csv(files[1], index=False)
    with pytest.raises(lib.InputError, match="has others too"):
        split_pairs(options, audit_files(options))


def test_the_whole_path_and_the_model_on_all_pairs(tiny, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(judging.Scoreboard, "winner", lambda board: list(board.arms)[-1])
    monkeypatch.setattr(judging.Verdict, "improved", True)
    pairs, out = faq(80), tmp_path / "out"
    pairs[["text_a", "text_b"]].to_csv(tmp_path / "faq.csv", index=False)
    models = ["--model", tiny(), "--teacher", tiny()]
    assert (
        main(["improve", str(tmp_path / "faq.csv"), *models, "--out", str(out), "--json", "--train-on-all"])
        == 0
    )
    facts = json.loads(capsys.readouterr().out)
    assert list(facts["scores"]) == ["BM25", "untouched", "gold only", "gold with silver"]
    assert "belongs to model/, which has learnt from 48 of your 80 pairs" in facts["notes"][-1]

    sides = pd.read_csv(out / "split.csv").groupby("side").row.agg(list)
    test = Pool(pairs[pairs.row.isin(sides["test"])], pairs.text_b)
    ranks = test.ranks(partial(by_vectors, lib.load(out)))[:, 0]
    assert mrr(ranks) == pytest.approx(facts["scores"]["gold with silver"]["test"], abs=1e-3)
    assert pd.read_csv(out / "errors.csv")["rank"].tolist() == sorted(ranks[ranks > 1], reverse=True)
    silver = pd.read_csv(out / "silver.csv")
    assert len(silver) and set(silver.text_b) <= set(pairs.text_b[pairs.row.isin(sides["train"])])
    vectors = [lib.load(model).encode("tea") for model in (tiny(), out, out / facts["model_on_all_pairs"])]
    assert len({vector.tobytes() for vector in vectors}) == 3
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "recall@10" in page and "&lt;b&gt;" in page and "<b>" not in page
