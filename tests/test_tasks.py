from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lib import InputError
from lib.engine.training import Recipe
from sentlab.data.source import Data
from sentlab.data.splits import disjoint_split, sentences
from sentlab.studies.augsbert.earlier_attempt import DESIGN
from sentlab.studies.augsbert.splits import (
    TITLES,
    domain_pairs,
    load_domain,
    load_task,
)
from sentlab.studies.augsbert.tasks import Domains
from sentlab.studies.augsbert.typed import typed_matches, typed_questions
from sentlab.studies.sbert.claims import STS_SETS
from sentlab.studies.sbert.study import typed_pairs
from sentlab.studies.sbert.tasks import Inference
from sentlab.trials.trial import Trial


def assert_apart(*sides):
    parts = [set(sentences(side)) for side in sides]
    assert all(parts) and len(set.union(*parts)) == sum(map(len, parts))


@pytest.mark.parametrize("name", TITLES)
def test_every_task_keeps_its_sides_apart(name):
    task = load_task(Data("sample"), name)
    assert_apart(task.train, task.dev, task.test)
    assert task.binary == (name in ("quora", "questions", "mrpc"))
    if name.startswith("bws"):
        assert bool(set(task.train.topic) & set(task.test.topic)) == (name == "bws-in-topic")


def test_the_questions_test_pairs_were_in_no_earlier_test():
    assert_apart(*(load_task(Data("sample"), name).test for name in ("questions", "quora")))


def test_captions_and_headlines_are_cut_from_opposite_ends_of_stsb(monkeypatch):
    def numbered(self, name, split):
        numbers = range({"train": 5_749, "validation": 1_500, "test": 1_379}[split])
        texts = {side: [f"{split} {side} {i}" for i in numbers] for side in ("text_a", "text_b")}
        return pd.DataFrame(texts).assign(label=0.5, row=numbers, split=split)

    monkeypatch.setattr(Data, "pairs", numbered)
    captions, headlines = (load_task(Data("sample"), name) for name in ("captions", "headlines"))
    assert_apart(*vars(captions).values(), *vars(headlines).values())
    first_rows = pd.concat(vars(headlines).values()).groupby("split").row.min()
    assert first_rows.to_dict() == {"train": 3_750, "validation": 1_250, "test": 1_129}


def test_each_seed_draws_its_own_gold_unless_the_design_fixes_it():
    def gold(task, seed):
        return task.gold(Trial(seed, Data("sample")))

    fixed = replace(DESIGN, gold_pairs=20)
    fresh = replace(fixed, redrawn=True)
    assert gold(fixed, 3).equals(gold(fixed, 4)) and gold(fresh, 3).equals(gold(fresh, 3))
    assert len(gold(fresh, 4)) == 20 and not gold(fresh, 3).equals(gold(fresh, 4))


@pytest.mark.parametrize(("count", "seen"), [(20, 0), (0, 20)])
def test_the_sources_further_pairs_are_new_while_there_are_any(tmp_path, count, seen):
    """Of 80 pairs, 50 are for training."""
    (tmp_path / "quora/pair-class").mkdir(parents=True)
    rows = [(f"a{i}", f"b{i}", i % 2) for i in range(80)]
    table = pd.DataFrame(rows, columns=["sentence1", "sentence2", "label"])
    table.to_parquet(tmp_path / "quora/pair-class/train.parquet")
    domains, trial = Domains(count, 0, 0), Trial(0, Data(str(tmp_path)))
    used, further = domains.pairs(trial, "Quora"), domains.further_pairs(trial, "Quora")
    assert len(further) == len(used) and len(further.merge(used)) == seen


@pytest.mark.parametrize(("questions", "loses"), [(4000, False), (150, True)])
def test_only_a_giant_group_costs_pairs(questions, loses):
    numbers = np.random.default_rng(0).integers(questions, size=(400, 2))
    pairs = pd.DataFrame({"text_a": numbers[:, 0], "text_b": numbers[:, 1]}).astype(str)
    sides = disjoint_split(pairs.assign(label=np.arange(400) % 10 == 0))
    assert_apart(*sides)
    assert (sum(map(len, sides)) < 400) == loses
    assert sum(side.label.sum() for side in sides) == 40  # the rare duplicates all survive
    assert len(sides[0]) > len(sides[2]) > len(sides[1])


def test_too_few_pairs_are_explained():
    with pytest.raises(InputError, match="too few"):
        disjoint_split(pd.DataFrame({"text_a": ["a"], "text_b": ["b"], "label": [1]}))


def test_sprints_one_row_of_lists(tmp_path):
    (tmp_path / "sprint/default").mkdir(parents=True)
    row = {
        "sent1": [[f"a{i}" for i in range(40)]],
        "sent2": [[f"b{i}" for i in range(40)]],
        "labels": [[0, 1] * 20],
    }
    pd.DataFrame(row).to_parquet(tmp_path / "sprint/default/validation.parquet")
    task = load_domain(Data(str(tmp_path)), "Sprint")
    assert [len(side) for side in (task.train, task.dev, task.test)] == [25, 5, 10]


def test_a_subset_keeps_rare_duplicates(tmp_path):
    (tmp_path / "sprint/default").mkdir(parents=True)
    rows = [(f"a{i}", f"b{i}", int(i % 100 == 0)) for i in range(8_000)]
    table = pd.DataFrame(rows, columns=["sent1", "sent2", "labels"])
    table.to_parquet(tmp_path / "sprint/default/validation.parquet")
    whole, few, many = (domain_pairs(Data(str(tmp_path)), "Sprint", "train", n) for n in (0, 100, 1_000))
    assert (len(whole), len(few), len(many)) == (5_000, 100, 1_000)
    assert (few.label.sum(), many.label.sum()) == (20, whole.label.sum())


@pytest.mark.parametrize("line", ["a", "a |", " | b", "a | b | 1"])
def test_play_says_how_to_type_two_questions(line):
    assert typed_questions(["Tea? | Milk?"]) == [("Tea?", "Milk?")]
    with pytest.raises(InputError, match="Line 2 needs two questions"):
        typed_questions(["Tea? | Milk?", line])


def test_play_pairs_sentences_that_share_a_word_or_says_that_none_do():
    assert typed_matches(["red kite", "tax form", " red kite ", "a kite"]) == [("red kite", "a kite")]
    for lines in (["red kite", "tax form"], ["red kite", "red kite"], ["?", "!"]):
        with pytest.raises(InputError, match="share a word"):
            typed_matches(lines)


def test_nli_training_pairs_are_short_and_free_of_sts_sentences(tmp_path):
    def save(path, rows, columns):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(rows, columns=columns).to_parquet(tmp_path / f"{path}.parquet")

    for path in [*(f"{name}/default/test" for name in STS_SETS.values()), "stsb/default/validation"]:
        save(path, [(f"In {path}.", "Other.", 1.0)], ["sentence1", "sentence2", "score"])
    premises = ["in sts14/default/test.", "In stsb/default/validation.", "Far too many words here", "Kept."]
    save("all_nli/pair-class/train", [(p, "Yes.", 0) for p in premises], ["premise", "hypothesis", "label"])
    nli = Inference(pairs=0, longest=4, recipe=Recipe())
    assert nli.examples(Trial(0, Data(str(tmp_path)))) == [("Kept.", "Yes.", 0)]


@pytest.mark.parametrize("line", ["a | b", "a | b | 5", "a | b | high", " | b | 1", "a | b | c | 1"])
def test_play_says_how_to_type_a_pair(line):
    assert typed_pairs(["tea | milk | .5"]) == [("tea", "milk", 0.5)]
    with pytest.raises(InputError, match="Line 2 should read"):
        typed_pairs(["tea | milk | .5", line])
