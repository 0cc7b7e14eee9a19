"""The checker, every exercise, and a copy of the lessons without solutions."""

import itertools
import math
import re
import sys
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F
from scipy import optimize, sparse, special, stats
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import f1_score, roc_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler
from torch.nn.utils.rnn import pad_sequence

from lib.augsbert.density import keep_by_ratio
from lib.funnel.cost import linear_flops
from lib.funnel.layout import Layout
from lib.funnel.model import Funnel, Inputs
from lib.funnel.pooling import Places, select
from lib.funnel.spans import best_span
from lib.laser.mining import Neighbours, mine
from lib.sbert.pooling import max_pool
from sentlab.cli.main import main
from sentlab.core.notebooks import lessons, read_cells, tags
from sentlab.evaluation.binary import best_threshold
from sentlab.lesson import check
from sentlab.lesson.exercises import exercises, feedback, plain

each_exercise = pytest.mark.parametrize("name", exercises())


def marked(name, answer):
    answer.__name__ = name
    return feedback(answer)


# Oracles: each gets its result from a library or by another method, and shares no code with the solution.


def pair_by_scipy(vectors):
    return list(itertools.combinations(range(len(vectors)), 2))[pdist(vectors, "cosine").argmin()]


def share_by_padding(lengths, batch_size):
    batches = [
        pad_sequence([torch.ones(length) for length in batch])
        for batch in torch.tensor(lengths).split(batch_size)
    ]
    return 1 - torch.cat([batch.flatten() for batch in batches]).mean()


def loss_by_scipy(u, v, scale):
    return -special.log_softmax(scale * (1 - cdist(u, v, "cosine")), axis=1).diagonal().mean()


def best_of_by_rank(early, final, size):
    """A run is chosen in the sets whose other members all began worse."""
    return final @ special.comb(stats.rankdata(early) - 1, size - 1) / special.comb(len(early), size)


def recall_by_roc(scores, labels, false_rate):
    false_rates, recalls, _ = roc_curve(labels, scores, drop_intermediate=False)
    return recalls[false_rates <= false_rate].max()


def pairs_by_merge(german, spanish):
    left, right = pd.DataFrame(german, columns=["en", "de"]), pd.DataFrame(spanish, columns=["en", "es"])
    return left.merge(right)[["de", "es"]]


def error_by_neighbours(sources, targets):
    rows = np.arange(len(targets))
    return 100 * (1 - KNeighborsClassifier(1, metric="cosine").fit(targets, rows).score(sources, rows))


def pairs_by_mining(scores):
    found = mine(Neighbours.of_cosines(scores), margin="absolute", retrieval="intersection")
    return found[["source", "target"]]


def f1_of_all_pairs(mined, gold, threshold):
    scores = {(source, target): score for source, target, score in mined}
    pairs = list(gold | set(scores))
    return f1_score([pair in gold for pair in pairs], [scores.get(pair, -1) >= threshold for pair in pairs])


def narrow(blocks):
    return Layout(tuple((layers, 1) for layers in blocks), 2, 1, 2, 2, vocabulary=2)


def scores_layer_by_layer(length, blocks):
    queries = [length >> block for block, layers in enumerate(blocks) for _ in range(layers)]
    return np.dot(queries, [length, *queries[:-1]])  # a layer's keys are what the layer before it gave


def kept_by_lib(attention):
    size = len(attention)
    positions = torch.arange(size)[None]
    places = Places(positions, positions, torch.tensor([size]), 1, size)
    received = torch.tensor(attention).sum(0, keepdim=True)
    return select(torch.zeros(1, size, 2), places, narrow([1, 1]), received)[1].positions[0]


def loss_by_search(share):
    def loss(said):
        return -share * math.log(said) - (1 - share) * math.log(1 - said)

    return optimize.minimize_scalar(loss, bounds=(0, 1)).fun


def span_by_fractions(longest):
    """The mean of n + 1 is the number of lengths over the sum of the odds."""
    return longest / sum(Fraction(1, n + 1) for n in range(1, longest + 1)) - 1


def groups_by_scipy(pairs):
    touching = np.array([[bool(set(a) & set(b)) for a in pairs] for b in pairs])
    return sparse.csgraph.connected_components(touching)[0] if pairs else 0


def interval_by_counting(new, old):
    gains, left_out = sorted(new - old), len(new) // 40
    return gains[left_out], gains[-1 - left_out]


ORACLES = {
    "masked_max": lambda states, mask: max_pool(states[mask.bool()], mask.sum(1)),
    "closest_pair": pair_by_scipy,
    "padding_share": share_by_padding,
    "triplet_accuracy": lambda a, p, n: np.mean(cdist(a, p).diagonal() < cdist(a, n).diagonal()),
    "hardest_negatives": lambda u, v: (cdist(u, v, "cosine") + 9 * np.eye(len(u))).argmin(1),
    "in_batch_loss": loss_by_scipy,
    "negatives_to_keep": lambda gold, silver: sum(
        silver[keep_by_ratio(gold, silver, np.random.default_rng(0))] < 0.5
    ),
    "best_of": best_of_by_rank,
    "honest_f1": lambda dev, gold, test, labels: f1_score(labels, test >= best_threshold(dev, gold)),
    "leaking_pairs": lambda train, test: np.flatnonzero(np.isin(test, train).any(1)),
    "recall_at": recall_by_roc,
    "gap_closed": lambda source, adapted, goal: np.polyval(np.polyfit([source, goal], [0, 1], 1), adapted),
    "remove_means": lambda x, languages: x - pd.DataFrame(x).groupby(languages).transform("mean"),
    "sampling_shares": lambda sizes, alpha: special.softmax(alpha * np.log(sizes)),
    "through_english": pairs_by_merge,
    "search_error": error_by_neighbours,
    "agreed_pairs": pairs_by_mining,
    "mining_f1": f1_of_all_pairs,
    "layer_equivalents": lambda blocks: linear_flops(narrow(blocks)),
    "attention_scores": scores_layer_by_layer,
    "top_attention": kept_by_lib,
    "constant_loss": loss_by_search,
    "mean_span": span_by_fractions,
    "answer_span": lambda starts, ends: best_span(starts, ends)[1:],
    "rescale": lambda values, low, high: MinMaxScaler().fit([[low], [high]]).transform(values[:, None])[:, 0],
    "count_groups": groups_by_scipy,
    "gain_interval": interval_by_counting,
}


def numbers_or_texts(name, result):
    """Without the checker's own comparison, so that a fault in it can't hide one in a solution."""
    array = np.array(result.tolist() if torch.is_tensor(result) else result)
    if name in ("closest_pair", "through_english", "agreed_pairs"):
        array = np.array(sorted(array.tolist()))
    return array.ravel().tolist()


@each_exercise
def test_the_solution_agrees_with_an_oracle(name):
    exercise = exercises()[name]
    assert len(exercise.inputs) >= 15
    for arguments in exercise.inputs:
        expected = numbers_or_texts(name, ORACLES[name](*arguments))
        assert numbers_or_texts(name, exercise.solution(*arguments)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("length", "blocks"), [(8, [2]), (16, [2, 3, 1]), (32, [1, 1, 2, 2])])
def test_attention_scores_are_those_of_a_real_funnel(length, blocks):
    done = Funnel(narrow(blocks)).encode(Inputs.whole(torch.ones(1, length, dtype=torch.long)), watch=True)
    counted = sum(weights.numel() for block in done for weights in block.attention)
    assert exercises()["attention_scores"].solution(length, blocks) == counted


# Answers as readers write them.


def cosines(u, v):
    return torch.cosine_similarity(torch.as_tensor(u)[:, None], torch.as_tensor(v)[None], dim=2)


def cell(flat_index, size):
    return flat_index // size, flat_index % size


def batches(lengths, size):
    return [lengths[start : start + size] for start in range(0, len(lengths), size)]


def distance(x, y):
    return F.pairwise_distance(x, y)


def f1(said, labels):
    hits = (said & (labels == 1)).sum()
    return 2 / (said.sum() / hits + labels.sum() / hits) if hits else 0


def tuned(scores, labels, cuts):
    return cuts[np.argmax([f1(scores > cut, labels) for cut in cuts])]


def f1_of_sets(found, gold):
    hits = len(found & gold)
    return 2 / (len(found) / hits + len(gold) / hits) if hits else 0


def above(mined, threshold):
    return {pair[:2] for pair in mined if pair[2] >= threshold}


def sets_of(early, size):
    return map(list, itertools.combinations(range(len(early)), size))


def most_received(received, count):
    return np.argsort(received)[::-1][:count]


def max_in_place(states, mask):
    states[mask == 0] = -1e9
    return states.max(dim=1).values


def centre_in_place(vectors, languages):
    for language in np.unique(languages):
        vectors[languages == language] -= vectors[languages == language].mean(0)
    return vectors


def recall_down_the_ranking(scores, labels, false_rate):
    """It parts equal scores."""
    ranked = labels[np.lexsort((-labels, -scores))]
    return ranked[np.cumsum(1 - ranked) <= false_rate * (labels == 0).sum()].sum() / labels.sum()


def recall_above_a_negative(scores, labels, false_rate):
    others = [*sorted(scores[labels == 0], reverse=True), -np.inf]
    return np.mean(scores[labels == 1] > others[int(false_rate * (len(others) - 1))])


def greedy_pairs(scores):
    for _ in range(min(scores.shape)):
        i, j = np.unravel_index(scores.argmax(), scores.shape)
        scores[i], scores[:, j] = -9, -9
        yield i, j


def groups_by_relabelling(pairs):
    group = {text: text for pair in pairs for text in pair}
    for a, b in pairs:
        group = {text: group[a] if own == group[b] else own for text, own in group.items()}
    return len(set(group.values()))


def groups_without_joining(pairs):
    groups = []
    for pair in pairs:
        if home := next((group for group in groups if group & set(pair)), None):
            home.update(pair)
        else:
            groups.append(set(pair))
    return len(groups)


def scores_by_formula(length, blocks):
    return length**2 * sum((layers + (block > 0)) / 4**block for block, layers in enumerate(blocks))


RIGHT = {
    "masked_max": max_in_place,
    "closest_pair": lambda x: cell((cosines(x, x) - 2 * torch.eye(len(x))).argmax(), len(x))[::-1],
    "padding_share": lambda n, size: np.mean(
        [at >= own for batch in batches(n, size) for own in batch for at in range(max(batch))]
    ),
    "triplet_accuracy": lambda a, p, n: (distance(a, p) < distance(a, n)).sum().item() / len(a),
    "hardest_negatives": lambda u, v: cosines(u, v).fill_diagonal_(-1).argmax(1).tolist(),
    "in_batch_loss": lambda u, v, s: (
        -(torch.exp(s * cosines(u, v)).diag() / torch.exp(s * cosines(u, v)).sum(1)).log().mean()
    ),
    "negatives_to_keep": lambda gold, silver: min(
        sum(silver < 0.5), int(sum(silver >= 0.5) * (1 / gold.mean() - 1) + 0.5)
    ),
    "best_of": lambda early, final, size: np.mean(
        [final[s][early[s].argmax()] for s in sets_of(early, size)]
    ),
    "honest_f1": lambda dev, gold, test, labels: f1(test > tuned(dev, gold, [-1, *dev]), labels),
    "leaking_pairs": lambda train, test: {
        i for i, (a, b) in enumerate(test) for pair in train if a in pair or b in pair
    },
    "recall_at": recall_above_a_negative,
    "gap_closed": lambda source, adapted, goal: np.float32(1 - (goal - adapted) / (goal - source)),
    "remove_means": centre_in_place,
    "sampling_shares": lambda sizes, alpha: F.normalize(torch.tensor(sizes).float() ** alpha, p=1, dim=0),
    "through_english": lambda german, spanish: ([de, es] for b, es in spanish for a, de in german if a == b),
    "search_error": lambda x, y: 100 - 100 * (cosines(x, y).argmax(1) == torch.arange(len(x))).float().mean(),
    "agreed_pairs": lambda s: np.argwhere((s == s.max(0)) & (s == s.max(1, keepdims=True)))[::-1],
    "mining_f1": lambda mined, gold, threshold: f1_of_sets(above(mined, threshold), gold),
    "layer_equivalents": lambda blocks: np.polyval(blocks[::-1], 0.5),
    "attention_scores": scores_by_formula,
    "top_attention": lambda a: sorted([0, *(most_received(a.mean(0)[1:], len(a) // 2 - 1) + 1)]),
    "constant_loss": lambda share: F.binary_cross_entropy(torch.tensor(share), torch.tensor(share)),
    "mean_span": span_by_fractions,
    "answer_span": lambda starts, ends: cell(
        (starts[:, None] + ends - 1e9 * np.tri(len(ends), k=-1)).argmax(), len(ends)
    ),
    "rescale": lambda values, low, high: pd.Series(np.interp(values, [low, high], [0, 1])),
    "count_groups": groups_by_relabelling,
    "gain_interval": lambda new, old: torch.tensor(new - old).float().quantile(torch.tensor([0.025, 0.975])),
}

NO_HINT = "your result differs"
WRONG = {
    "masked_max": [
        (lambda s, m: s.max(1).values, "padding takes part"),
        (lambda s, m: s.masked_fill(m[..., None] == 0, 0).amax(1), "zero beats"),
        (lambda s, m: s.masked_fill(m[..., None] == 0, -1e9).max(1), "only the values"),
        (lambda s, m: s.masked_fill(m[..., None] == 0, -100).amax(1), NO_HINT),
        (lambda s, m: max_in_place(s, m).squeeze(), "it should be a sequence"),
    ],
    "closest_pair": [
        (lambda x: cell((torch.cdist(x, x) + 99 * torch.eye(len(x))).argmin(), len(x)), "Euclidean"),
        (lambda x: cell(cosines(x, x).argmax(), len(x)), "with itself"),
        (lambda x: cell((x @ x.T).fill_diagonal_(-99).argmax(), len(x)), "Normalise"),
        (lambda x: cell(cosines(x, x).triu(1).argmax(), len(x)), "a zero"),
        (lambda x: cell(cosines(x, x).where(cosines(x, x) < 0.99999, -2).argmax(), len(x)), NO_HINT),
    ],
    "padding_share": [
        (lambda n, size: 1 - sum(n) / (max(n) * len(n)), "its own longest"),
        (lambda n, size: 1 - sum(n) / sum(max(b) * size for b in batches(n, size)), "last batch"),
        (lambda n, size: np.mean([1 - np.mean(b) / max(b) for b in batches(n, size)]), "averaged"),
    ],
    "triplet_accuracy": [
        (lambda a, p, n: (distance(a, p) < distance(a, n)).sum(), "their share"),
        (lambda a, p, n: (distance(a, p) <= distance(a, n)).float().mean(), "tie"),
        (lambda a, p, n: (cosines(a, p) > cosines(a, n)).diag().float().mean(), "Euclidean"),
        (lambda a, p, n: ((a - p).abs().sum(1) < (a - n).abs().sum(1)).float().mean(), NO_HINT),
    ],
    "hardest_negatives": [
        (lambda u, v: cosines(u, v).fill_diagonal_(-9).argmax(0), "wrong axis"),
        (lambda u, v: cosines(u, v).argmax(1), "right partner"),
        (lambda u, v: (u @ v.T).fill_diagonal_(-99).argmax(1), "Normalise"),
        (lambda u, v: cosines(u, v).fill_diagonal_(9).argmin(1), "easiest"),
        (lambda u, v: cosines(u, v).fill_diagonal_(0).argmax(1), "a zero"),
        (lambda u, v: cosines(u, v).topk(2).indices[:, 1], NO_HINT),
    ],
    "in_batch_loss": [
        (lambda u, v, s: -cosines(u, v).log_softmax(1).diag().mean(), "scale is missing"),
        (lambda u, v, s: -(s * cosines(u, v)).log_softmax(0).diag().mean(), "columns"),
        (lambda u, v, s: -(s * u @ v.T).log_softmax(1).diag().mean(), "dot products"),
        (lambda u, v, s: -(20 * cosines(u, v)).log_softmax(1).diag().mean(), NO_HINT),
    ],
    "negatives_to_keep": [
        (lambda g, s: round(sum(s >= 0.5) * sum(g == 0) / sum(g)), "than there are"),
        (lambda g, s: min(sum(s <= 0.5), round(sum(s > 0.5) * sum(g == 0) / sum(g))), "exactly 0.5"),
        (lambda g, s: min(sum(s < 0.5), sum(s >= 0.5) * sum(g == 0) // sum(g)), "nearest whole"),
        (lambda g, s: min(sum(s < 0.5), sum(s >= 0.5) * (sum(g == 0) // sum(g))), NO_HINT),
    ],
    "best_of": [
        (lambda early, final, size: final[np.argmax(early)], "within each set"),
        (lambda early, final, size: np.mean([max(final[s]) for s in sets_of(early, size)]), "nobody knows"),
    ],
    "honest_f1": [
        (lambda dev, gold, test, labels: f1(test >= 0.5, labels), "best F1 on dev"),
        (lambda dev, gold, test, labels: f1(test > 0.5, labels), "best F1 on dev"),
        (lambda dev, gold, test, labels: max(f1(test >= cut, labels) for cut in test), "flatters"),
        (lambda dev, gold, test, labels: max(f1(dev >= cut, gold) for cut in dev), "F1 of dev"),
        (
            lambda dev, gold, test, labels: f1(test > tuned(dev, gold, np.linspace(-1, 1, 41)), labels),
            NO_HINT,
        ),
    ],
    "leaking_pairs": [
        (lambda train, test: [i for i, pair in enumerate(test) if pair in set(train)], "whole pairs"),
        (lambda train, test: np.flatnonzero(np.isin(test, train).all(1)), "other is new"),
        (lambda train, test: np.nonzero(np.isin(test, train))[0], NO_HINT),
    ],
    "recall_at": [
        (recall_down_the_ranking, "equal scores"),
        (lambda s, y, rate: np.mean(s[y == 1] > s[y == 0].max()), "first false alarm"),
        (lambda s, y, rate: np.mean(s[y == 1] > np.quantile(s[y == 0], 1 - rate)), NO_HINT),
    ],
    "gap_closed": [
        (lambda source, adapted, goal: (goal - adapted) / (goal - source), "still open"),
        (lambda source, adapted, goal: np.interp(adapted, [source, goal], [0, 1]), "don't clip"),
        (lambda source, adapted, goal: abs(adapted - source) / (goal - source), NO_HINT),
    ],
    "remove_means": [
        (lambda x, languages: x - x.mean(0), "Each has its own"),
        (lambda x, n: np.vstack([x[n == own] - x[n == own].mean(0) for own in np.unique(n)]), "their order"),
        (lambda x, n: [row - np.median(x[n == own], axis=0) for row, own in zip(x, n, strict=True)], NO_HINT),
    ],
    "sampling_shares": [
        (lambda sizes, alpha: np.power(sizes / sum(sizes), alpha), "add up to 1"),
        (lambda sizes, alpha: sizes / sum(sizes), "power alpha first"),
        (lambda sizes, alpha: np.sqrt(sizes) / np.sqrt(sizes).sum(), NO_HINT),
    ],
    "through_english": [
        (lambda de, es: [(text, dict(es)[en]) for en, text in de if en in dict(es)], "several Spanish"),
        (lambda de, es: [(dict(de)[en], text) for en, text in es if en in dict(de)], "several German"),
        (lambda de, es: [(a[1], b[1]) for a, b in zip(de, es, strict=False)], "by position"),
    ],
    "search_error": [
        (lambda x, y: 100 * np.mean(cdist(x, y).argmin(1) != range(len(x))), "Euclidean"),
        (lambda x, y: 100 * np.mean(cdist(x, y, "cosine").argmin(0) != range(len(x))), "from the targets"),
        (lambda x, y: 100 * np.mean(cdist(x, y, "cosine").argmin(1) == range(len(x))), "accuracy"),
    ],
    "agreed_pairs": [
        (lambda scores: enumerate(scores.argmax(1)), "prefer another source"),
        (lambda s: np.argwhere((s == s.max(0)) & (s == s.max(1, keepdims=True)))[:, ::-1], "source first"),
        (greedy_pairs, NO_HINT),
    ],
    "mining_f1": [
        (lambda mined, gold, cut: f1_of_sets({pair[:2] for pair in mined if pair[2] > cut}, gold), "equals"),
        (lambda mined, gold, cut: f1_of_sets(above(mined, cut), gold & above(mined, 0)), "never proposed"),
        (lambda mined, gold, cut: len(above(mined, cut) & gold) / len(gold), NO_HINT),
    ],
    "layer_equivalents": [
        (lambda blocks: sum(n >> block for block, n in enumerate(blocks)), "fractions"),
        (lambda blocks: np.sum(blocks / np.arange(1, len(blocks) + 1)), "halves with each block"),
    ],
    "attention_scores": [
        (lambda length, blocks: length**2 * np.polyval(blocks[::-1], 0.25), "keys are still long"),
        (
            lambda length, blocks: length**2 * (2 * np.polyval(blocks[::-1], 0.25) - blocks[0]),
            "only a block's",
        ),
    ],
    "top_attention": [
        (lambda a: sorted(most_received(a.sum(0), len(a) // 2)), "[CLS] stays"),
        (lambda a: [0, *(most_received(a.sum(0)[1:], len(a) // 2 - 1) + 1)], "order of the sentence"),
        (lambda a: sorted([0, *(most_received(a.max(0)[1:], len(a) // 2 - 1) + 1)]), NO_HINT),
    ],
    "constant_loss": [
        (lambda share: -share * math.log(share), "original tokens too"),
        (lambda share: stats.entropy([share, 1 - share], base=2), "bits"),
    ],
    "mean_span": [
        (lambda longest: np.arange(1, longest + 1).mean(), "short spans"),
        (lambda longest: stats.hmean(range(1, longest + 1)), "not 1 / n"),
        (lambda longest: 23 / 13, NO_HINT),
    ],
    "answer_span": [
        (lambda starts, ends: [np.argmax(starts), np.argmax(ends)], "end before it starts"),
        (lambda s, e: (s.argmax(), max(range(s.argmax(), len(e)), key=e.__getitem__)), "fixed the start"),
        (lambda s, e: cell((s[:, None] + e - 1e9 * np.tri(len(e))).argmax(), len(e)), "single token"),
        (lambda s, e: cell(np.triu(s[:, None] + e).argmax(), len(e)), NO_HINT),
    ],
    "rescale": [
        (lambda values, low, high: (values - min(values)) / np.ptp(values), "scale's ends"),
        (lambda values, low, high: values / high - low / high, "scale's length"),
    ],
    "count_groups": [
        (groups_without_joining, "join two groups"),
        (lambda pairs: len({text for pair in pairs for text in pair}) - len(pairs), "joins nothing"),
    ],
    "gain_interval": [
        (lambda new, old: np.quantile(new - old, [0.05, 0.95]), "2.5% at each end"),
        (lambda new, old: np.quantile(np.sort(new) - np.sort(old), [0.025, 0.975]), NO_HINT),
        (
            lambda new, old: np.quantile(new, [0.025, 0.975]) - np.quantile(old, [0.025, 0.975]),
            "of the gains",
        ),
    ],
}


@each_exercise
def test_right_answers_are_correct(name):
    assert feedback(exercises()[name].solution) == "Correct."
    assert marked(name, RIGHT[name]) == "Correct."


@each_exercise
def test_wrong_answers_get_the_hint_that_fits(name):
    assert len(WRONG[name]) >= 2
    for answer, hint in WRONG[name]:
        said = marked(name, answer)
        assert said.startswith("Not yet: ") and hint in said.splitlines()[0], hint
        assert all(label in said for label in ("input:", "expected:", "yours:"))


@each_exercise
def test_every_hint_can_be_given_and_no_input_is_changed(name):
    exercise = exercises()[name]
    before = plain(exercise.inputs)
    for hint, mistake in exercise.mistakes.items():
        assert hint in marked(name, lambda *arguments, mistake=mistake: mistake(*arguments))
    assert plain(exercise.inputs) == before


def test_the_notebooks_set_these_exercises_and_none_is_attempted(capsys):
    names = []
    for lesson in lessons().values():
        cells = [cell["source"] for cell in read_cells(lesson) if "exercise" in tags(cell)]
        assert len(cells) >= 3
        for source in cells:
            exec(source, {})
            names += re.findall(r"^check\((\w+)\)", source, re.MULTILINE)
    assert sorted(names) == sorted(exercises())
    assert capsys.readouterr().out == "Not attempted yet.\n" * len(names)


# The checker itself.


def test_the_smallest_failing_input_is_shown_as_it_was_given(capsys):
    def layer_equivalents(blocks):
        print("blocks:", len(blocks))
        return sum(blocks.pop(0) / 2**index for index in range(min(2, len(blocks))))

    check(layer_equivalents)
    _, given, expected, yours, printed = capsys.readouterr().out.splitlines()
    a, b, c = map(int, re.fullmatch(r"  input:    blocks = \[(\d), (\d), (\d)\]", given).groups())
    assert expected == f"  expected: {a + b / 2 + c / 4:g}" and yours == f"  yours:    {a + b / 2:g}"
    assert printed == "  printed:  blocks: 3"


@pytest.mark.parametrize("name", ["closest_pair", "through_english", "gap_closed", "top_attention"])
@pytest.mark.parametrize(
    "result",
    [7.5, math.nan, 10**400, "01", [[1, 2], 3], {0: 1, 1: 0}, SimpleNamespace(), [], range(10**12)],
    ids=lambda result: type(result).__name__,
)
def test_a_result_of_any_form_is_shown_and_is_not_correct(name, result):
    said = marked(name, lambda *_: result)
    assert said.startswith("Not yet: ") and "raised" not in said and "yours:" in said and len(said) < 1_000


def spin():
    while True:
        try:
            math.sqrt(2)
        except Exception:
            continue


def half_done(longest):
    if longest > 1:
        raise NotImplementedError
    return 1


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (lambda longest: None, "returns nothing"),
        (lambda longest: "1", "is of the type str, and it should be a single number"),
        (lambda: 1, "Keep its parameters as they were"),
        (lambda longest: 1 / 0, "raised ZeroDivisionError"),
        (lambda longest: (1 / 0 for _ in "a"), "raised ZeroDivisionError"),
        (half_done, "raised NotImplementedError"),
        (lambda longest: spin(), "does not seem to end"),
        (torch.no_grad()(lambda longest: spin()), "does not seem to end"),
        (lambda longest: itertools.count(), "is a sequence"),
        (lambda longest, rng=np.random.default_rng(0): rng.random(), "different results"),  # noqa: B008
    ],
)
def test_an_answer_that_misbehaves_is_told_how(answer, advice):
    tracer = sys.gettrace()
    assert advice in marked("mean_span", answer)
    assert sys.gettrace() is tracer


def test_a_missing_name_points_to_the_set_up_in_one_line():
    (line,) = marked("mean_span", eval("lambda longest: np.ones(longest)", {})).splitlines()
    assert "'np'" in line and "Run the set-up cells first" in line


def test_what_is_no_exercise_is_refused():
    assert "the function itself" in feedback(0.25)
    assert "no exercise called spin" in feedback(spin)


def test_a_class_gets_the_same_notebooks_and_a_note_in_place_of_the_solutions(tmp_path, capsys, monkeypatch):
    copy = tmp_path / "notebooks"
    assert main(["init", str(tmp_path), "--no-solutions"]) == 0
    assert all((copy / lesson.name).read_bytes() == lesson.read_bytes() for lesson in lessons().values())
    (note,) = (copy / "solutions").iterdir()
    assert "left out for a class" in note.read_text() and "already" not in capsys.readouterr().out

    monkeypatch.chdir(copy)
    monkeypatch.delitem(sys.modules, "sentlab.studies.funnel.exercises")
    exercises.cache_clear()
    assert marked("mean_span", span_by_fractions) == "Correct."

    assert main(["init", str(tmp_path)]) == 0
    assert main(["init", str(tmp_path), "--no-solutions"]) == 0
    assert len(list(copy.glob("solutions/*.py"))) == len(lessons())
    assert "has solutions already" in capsys.readouterr().out
