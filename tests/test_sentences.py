"""One meaning of "the same sentence", and splits that share none."""

import numpy as np
import pandas as pd
import pytest

from lib.augsbert import Random
from lib.engine.sentences import number_sentences, sentence_key
from sentlab.data import parallel
from sentlab.data.splits import ACROSS, assign_sides, groups_of, linked, without

KEYS = {
    "It’s  cold!": "itscold",
    "Heiß.": "heiss",
    "ＡＢＣ？": "abc",  # noqa: RUF001
    "cafe\u0301": "café",
    "काम": "काम",
    "कम": "कम",
    "Learn C++.": "learnc++",
    "Learn C#": "learnc#",
    "Learn C": "learnc",
    "3,5 mg": "3.5mg",
    "35 mg": "35mg",
    "3,500 mg": "3500mg",
    "at -5": "at-5",
    "at 5": "at5",
    "COVID-19": "covid19",
    "fine 👍": "fine👍",
    "fine 👎": "fine👎",
    "❤\ufe0f": "❤",
    "☀\ufe0f": "☀",
    ": )": ":)",
    ":(": ":(",
    " ": "",
}
WORDED = [text for text, key in KEYS.items() if any(map(str.isalnum, key))]


def table(pairs, label=1):
    return pd.DataFrame(pairs, columns=["text_a", "text_b"]).assign(label=label)


def respelt(text, rng):
    text = rng.choice([str.upper, str.lower, str.title])(text).replace(" ", " " * rng.integers(1, 4))
    return f"{rng.choice(['', ' ', '«', '¿'])}{text}{rng.choice(['', '.', ' ?!', '。', '।'])}"


def test_keys_by_hand():
    assert {text: sentence_key(text) for text in KEYS} == KEYS
    assert number_sentences(["b", "A", "B!", "c", "a"]).tolist() == [0, 1, 0, 2, 1]


@pytest.mark.parametrize("seed", range(5))
def test_every_user_of_the_key_sees_the_same_sentences(seed):
    rng = np.random.default_rng(seed)
    copies, count = [respelt(text, rng) for text in WORDED], len(WORDED)
    assert [sentence_key(text) for text in copies] == [KEYS[text] for text in WORDED]
    selves = table(zip(WORDED, copies, strict=True))
    assert linked(selves)[2] == count
    assert len(Random(10_000).pairs(selves)) == count * (count - 1) // 2

    pairs = table((text, f"other {i}") for i, text in enumerate(WORDED))
    banned = rng.permutation(count)[:5]
    held_out, left = [copies[i] for i in banned], pairs.drop(banned)
    assert without(pairs, held_out).equals(left.reset_index(drop=True))
    bitext = pairs.set_axis(["english", "non_english", "label"], axis=1)
    assert without(bitext, held_out)["english"].tolist() == left["text_a"].tolist()
    assert parallel.prepare({"xx": bitext}, held_out).counts.at["xx", "with an evaluation sentence"] == 5


def test_parallel_text_needs_words():
    pairs = [("Rain.", "Regen."), ("♪", "♫"), ("Sun.", "👍"), ("", "Wind.")]
    corpus = parallel.prepare({"de": pd.DataFrame(pairs, columns=["english", "non_english"])}, [])
    assert corpus.counts.loc["de"].tolist() == [4, 3, 0, 0, 1]


def test_groups_by_hand():
    pairs = table([("tea", "coffee"), ("Tea!", "milk"), ("cocoa", "coffee"), (":)", "bus"), (":(", "tram")])
    assert groups_of(pairs).tolist() == [0, 0, 0, 1, 2]
    assert without(pairs.head(0), ["tea"]).columns.equals(pairs.columns)


def test_a_balanced_deal_by_hand():
    """Groups of 4, 2 and 1 pairs. Each goes where (pairs so far + half its own) / share is least."""
    pairs = table([*(("a", x) for x in "bcde"), ("f", "g"), ("g", "h"), ("i", "j")])
    side, was_cut = assign_sides(pairs, (0.6, 0.4), balanced=True)
    assert side.tolist() == [0, 0, 0, 0, 1, 1, 1] and not was_cut


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("texts", [150, 4_000])
def test_no_spelling_of_a_sentence_is_on_two_sides(texts, balanced):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        numbers = rng.integers(texts, size=(400, 2))
        pairs = table([[respelt(f"text {n}", rng) for n in pair] for pair in numbers], rng.random(400))
        side, was_cut = assign_sides(pairs, (0.6, 0.15, 0.25), balanced=balanced)
        seen = [set(numbers[side == i].ravel()) for i in range(3)]
        assert all(seen) and len(set.union(*seen)) == sum(map(len, seen))
        assert was_cut == (side == ACROSS).any() == (texts == 150)
