import math
import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import wasserstein_distance

import lib
from lib import augsbert
from lib.augsbert import density
from lib.augsbert.terms import terms
from lib.engine.training import Recipe, train
from lib.sbert import Regression


def table(*pairs):
    return pd.DataFrame([(*pair, 0.5)[:3] for pair in pairs], columns=["text_a", "text_b", "label"])


def alone(*sentences):
    """Gold in which no two different sentences are paired yet."""
    return table(*((sentence, sentence) for sentence in sentences))


def unordered(pairs):
    return [frozenset(pair) for pair in zip(pairs.text_a, pairs.text_b, strict=True)]


def random_gold(seed, count=25):
    rng = np.random.default_rng(seed)
    texts = [" ".join(rng.choice(list("abcdefghijkl"), rng.integers(1, 7))) for _ in range(2 * count)]
    return table(*zip(texts[::2], texts[1::2], strict=True))


def test_bm25_by_hand():
    found = augsbert.BM25(1).pairs(alone("red kite nests", "red kite hunts", "tax form due"))
    assert found.to_numpy().tolist() == [["red kite nests", "red kite hunts"]]
    with pytest.warns(UserWarning, match="shares a word"):
        assert (
            augsbert.BM25(1).pairs(table(("red kite hunts", "red kite nests"), ("tax form due", "x"))).empty
        )


@pytest.mark.parametrize("seed", range(5))
def test_bm25_equals_the_formula(seed):
    sentences = sorted(set(random_gold(seed).text_a))
    words = [sentence.split() for sentence in sentences]
    frequency, mean = Counter(w for doc in words for w in set(doc)), np.mean([len(doc) for doc in words])

    def score(query, doc):
        idf = {w: math.log(1 + (len(words) - frequency[w] + 0.5) / (frequency[w] + 0.5)) for w in query}
        return sum(
            idf[w] * doc.count(w) / (doc.count(w) + 1.5 * (0.25 + 0.75 * len(doc) / mean)) for w in query
        )

    hits = list(augsbert.BM25(3).propose(sentences))
    for i, query in enumerate(words):
        best = sorted((score(query, doc) for j, doc in enumerate(words) if j != i), reverse=True)[:3]
        assert [score(query, words[j]) for row, j in hits if row == i] == pytest.approx(
            [s for s in best if s > 0]
        )


@pytest.mark.parametrize(
    "sentences",
    [
        ("红色的风筝在飞", "风筝很漂亮", "税表到期"),
        ("ฉันชอบกินข้าว", "เขาชอบกินข้าวผัด", "รถไฟ"),
        ("of the", "to the", "a"),
    ],
)
def test_bm25_needs_neither_spaces_nor_content_words(sentences):
    assert unordered(augsbert.BM25(50).pairs(alone(*sentences))) == [frozenset(sentences[:2])]


def test_terms_keep_marks_and_split_mixed_scripts():
    assert terms("हिन्दी iPhone手机!") == ["हिन्दी", "iphone", "手", "机", "手机"]


def test_texts_without_words_say_why_there_are_no_pairs():
    with pytest.warns(UserWarning, match="no new pairs"):
        assert augsbert.BM25().pairs(alone("?", "!", "")).empty


@pytest.mark.parametrize("k", [2, 1000])
@pytest.mark.parametrize("seed", range(3))
def test_no_sampler_returns_a_self_pair_a_mirror_or_gold(encoder, seed, k):
    gold = random_gold(seed)
    bm25, semantic = augsbert.BM25(k), augsbert.Semantic(encoder, k)
    everything = set(map(frozenset, combinations({*gold.text_a, *gold.text_b}, 2))) - set(unordered(gold))
    found = []
    for sampler in (augsbert.Random(20 * k, seed), bm25, semantic, augsbert.Union(bm25, semantic)):
        pairs = unordered(sampler.pairs(gold))
        assert len(pairs) == len(set(pairs)) and set() < set(pairs) <= everything
        found.append(set(pairs))
    assert len(found[0]) == min(20 * k, len(everything)) and found[3] == found[1] | found[2]


def test_semantic_search_pairs_the_nearest_vectors():
    angles = {"a": 0.0, "b": 2.0, "c": 0.1, "d": 2.2}
    encoder = SimpleNamespace(
        encode=lambda texts, **_: np.array([[np.cos(angles[t]), np.sin(angles[t])] for t in texts])
    )
    assert set(unordered(augsbert.Semantic(encoder, 1).pairs(alone(*angles)))) == {
        frozenset("ac"),
        frozenset("bd"),
    }


@pytest.mark.slow
def test_the_same_seed_gives_the_same_pairs_in_two_processes():
    script = (
        "from lib.augsbert import *; from sentlab.data.source import Data;"
        "gold = Data('sample').pairs('stsb', 'test');"
        "print([s.pairs(gold).to_csv() for s in (Random(99, 1), BM25(2))])"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second and len(first) > 10_000


def test_kde_moves_scores_towards_gold():
    gold, pool = np.repeat([0.1, 0.9], 50), np.repeat([0.1, 0.9], [1900, 100])
    kept = pool[density.keep_by_density(gold, pool, np.random.default_rng(0))]
    assert (kept == 0.9).sum() == 100 and (kept == 0.1).sum() == pytest.approx(1900 * 0.5 / 0.95, rel=0.07)
    assert wasserstein_distance(gold, kept) < wasserstein_distance(gold, pool)


def test_the_sequential_rule_settles_where_it_keeps_the_shares_that_it_has():
    gold, rng = np.repeat([0.1, 0.9], 50), np.random.default_rng(0)
    pool = rng.permutation(np.repeat([0.1, 0.9], [1900, 100]))
    kept = augsbert.KDE(2_000, sequential=True).keep(
        pd.DataFrame({"label": pool}), pd.DataFrame({"label": gold})
    )
    # With a share g of low scores, it keeps 0.95 × 0.5 / g of them for each 0.05 high ones. Solve for g.
    settled = (math.sqrt(9.5**2 + 4 * 9.5) - 9.5) / 2
    assert (kept.label == 0.1).mean() == pytest.approx(settled, abs=0.02) and (kept.label == 0.9).sum() > 95


def test_the_sequential_rule_never_looks_ahead():
    gold, pool = np.linspace(0, 1, 50), np.random.default_rng(0).beta(1, 6, 300)
    whole, start = (density.keep_in_sequence(gold, pool[:n], np.random.default_rng(1)) for n in (300, 100))
    assert whole[0] and not whole.all() and (whole[:100] == start).all()


def test_a_small_share_of_a_large_pool_matches_gold():
    gold, pool = np.repeat([0.1, 0.9], 50), np.repeat([0.1, 0.9], [19_000, 1_000])
    kept = augsbert.KDE(20_000, wanted=1_000).keep(
        pd.DataFrame({"label": pool}), pd.DataFrame({"label": gold})
    )
    assert len(kept) == pytest.approx(1_000, rel=0.1) and kept.label.mean() == pytest.approx(0.5, abs=0.04)


def test_no_density_is_lost_at_the_ends():
    assert np.trapezoid(density.density(np.array([0.0, 0.0, 1.0])), density.GRID) == pytest.approx(
        1, abs=1e-3
    )
    assert density.density(np.linspace(0, 1, 500)) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("positives", "expected"), [(10, (10, 30)), (85, (5, 15))])
def test_binary_labels_match_the_class_ratio(positives, expected):
    gold = table(*[("a", "b", label) for label in (1, 0, 0, 0)])
    silver = pd.DataFrame({"label": [0.8] * positives + [0.1] * (100 - positives)})
    kept = augsbert.KDE(100).keep(silver, gold).label
    assert ((kept > 0.5).sum(), (kept < 0.5).sum()) == expected


def test_the_teacher_scores_a_pair_once_and_never_sees_a_label():
    asked = []

    def score(pairs):
        assert list(pairs) == ["text_a", "text_b"]
        asked.extend(unordered(pairs))
        return (pairs.text_a + pairs.text_b).str.len() / 30

    teacher, gold = augsbert.Teacher(score), random_gold(0)
    for sampler in (augsbert.Random(30), augsbert.KDE(90), augsbert.BM25(2), augsbert.BM25(3)):
        silver, cost = augsbert.silver_pairs(sampler, gold, teacher)
        assert cost >= len(silver) > 0
        assert silver.label.tolist() == [
            len(a + b) / 30 for a, b in zip(silver.text_a, silver.text_b, strict=True)
        ]
    assert teacher.label(table(("xy", "z"), ("z", "xy"))).label.tolist() == [0.1, 0.1]
    assert len(asked) == len(set(asked))


def test_the_best_seed_is_continued_to_the_weights_of_an_uninterrupted_run(tiny, pairs, tmp_path):
    recipe, updates = Recipe(steps=10, batch_size=4, learning_rate=1e-3, keep_best=False), []

    def fit(recipe, stop_at):
        objective = Regression(lib.load(tiny()))
        objective.register_forward_hook(lambda *_: updates.append(recipe.seed))
        options = {"checkpoint": tmp_path / str(recipe.seed), "stop_at": stop_at}
        return objective, train(objective, pairs, recipe, dev_score=lambda: -abs(recipe.seed - 3), **options)

    model, seed, early = augsbert.optimise_seed(fit, recipe, len(pairs))
    assert (seed, early) == (3, {0: -3, 1: -2, 2: -1, 3: 0, 4: -1})
    assert Counter(updates) == {0: 2, 1: 2, 2: 2, 3: 10, 4: 2}
    straight = Regression(lib.load(tiny()))
    train(straight, pairs, replace(recipe, seed=3))
    torch.testing.assert_close(model.state_dict(), straight.state_dict(), atol=0, rtol=0)
