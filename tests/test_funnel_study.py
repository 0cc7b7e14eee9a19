"""What lessons 07 and 08 feed their models, and how they measure the last block."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import AutoModel

import lib
from lib import InputError
from lib.funnel import Funnel, Inputs, Layout, cost
from sentlab.cache.offline import tiny_bert
from sentlab.data.source import Data
from sentlab.data.splits import sentences
from sentlab.studies.funnel import collapse, heads, news
from sentlab.studies.funnel.budget import quick_start
from sentlab.studies.funnel.conversion import mixed_groups, search_hits, sentence_groups
from sentlab.studies.funnel.layouts import Layouts
from sentlab.studies.funnel.typed import typed_gaps
from sentlab.trials.trial import Trial

ROWS = np.random.default_rng(0).integers(20, size=(6, 9))


@pytest.fixture
def model():
    torch.manual_seed(0)
    return Funnel(Layout.named("B1-1H16", vocabulary=20, dropout=0.0), decoder=True).eval()


def test_the_vocabulary_keeps_the_commonest_whole_words():
    tokenizer = news.word_vocabulary([news.tidy("Tea #39;s tea,\\tea, or coffee")], len(news.SPECIAL) + 2)
    assert tokenizer.tokenize("TEA, coffee") == ["tea", ",", "[UNK]"]


class Stories(Data):
    """Each story has a word of its own. The training split repeats the test's first 40, with no title."""

    def table(self, name, split, config=None, limit=None):
        numbers = range(76) if split == "test" else [*range(40), *range(100, 120)]
        title = "title " if split == "test" else ""
        return pd.DataFrame(
            {"text": [title + f"w{n} " * 12 for n in numbers], "label": np.remainder(numbers, 4)}
        )


def test_no_test_or_dev_story_is_read_and_labels_have_titles_as_the_test_does():
    task = news.News(texts=0, labels=8, draws=2, tests=0, length=8, vocabulary=500)
    text, dev = (replace(task, split=x).read(Trial(0, Stories("sample"))) for x in ("test", "dev"))
    held = {story.split()[-1] for story, _ in text.test + dev.test}
    assert (len(text.test), len(dev.test), len(held)) == (40, 15, 55)
    assert held.isdisjoint(text.tokenizer.get_vocab()) and "w100" in text.tokenizer.get_vocab()
    labelled = {story for draw in text.labels for story, _ in draw}
    assert len(labelled) == 16 and all(x.startswith("title") and x.split()[-1] not in held for x in labelled)
    other = task.read(Trial(1, Stories("sample")))
    assert other.test == text.test and other.labels != text.labels


def test_positions_start_as_large_as_words():
    torch.manual_seed(0)
    quick_start(model := Funnel(Layout.named("B1-1H32", vocabulary=500, positions="absolute")))
    assert model.positions.weight.std().item() == pytest.approx(model.words.weight.std().item(), rel=0.05)


@pytest.mark.parametrize("depth", [2, 4, 6])
def test_the_layouts_keep_about_the_papers_costs(depth):
    def flops(name):
        return cost.linear_flops(Layout.named(f"{name}H64"))

    names = Layouts(depth)
    pairs = [names.baseline, names.flat, *names.budgets]
    assert [flops(a) / flops(b) for a, b in zip(pairs[::2], pairs[1::2], strict=True)] == [0.875] * 3
    shares = [flops(x) / flops(names.baseline) for x in (names.shared, names.two_blocks, names.four_blocks)]
    assert shares == pytest.approx([1, 1.14, 0.89], abs=0.04)


def test_typed_gaps():
    tokenizer = news.word_vocabulary(["the old dog"], 20)
    assert tokenizer.decode(typed_gaps("The ___ 개 _", tokenizer)[0]) == "[CLS] the [MASK] [UNK] [MASK] [SEP]"
    for line in ("no gap", "_ " * 61):
        with pytest.raises(InputError, match="needs a gap"):
            typed_gaps(line, tokenizer)


def test_the_varying_share_by_hand(model):
    states = model.encode(Inputs.whole(torch.tensor(ROWS)))[-1].states[:, 1:].detach().numpy().reshape(-1, 16)
    shared = np.square(states.mean(axis=0)).sum() / np.square(states).sum(axis=1).mean()
    assert collapse.varying_share(model, ROWS) == pytest.approx(1 - shared, abs=1e-5)


def test_a_converted_flat_model_gives_berts_states_and_trains_its_upper_layers(tmp_path):
    bert = AutoModel.from_pretrained(tiny_bert(tmp_path))
    layers = bert.config.num_hidden_layers
    model, reader = heads.converted(tiny_bert(tmp_path), f"L{layers}", 32, decoder=False)
    ids = torch.tensor([reader.tokenizer.encode("a red kite")])
    torch.testing.assert_close(model(Inputs.whole(ids)), bert(ids)[0][:, 0], atol=1e-4, rtol=0)
    learning = {
        ".".join(name.split(".")[:3]) for name, weight in model.named_parameters() if weight.requires_grad
    }
    assert learning == {f"blocks.0.{layer}" for layer in range(2, layers)}


def test_the_trivial_label_comes_from_training():
    assert heads.majority([("a", 2), ("b", 2), ("c", 0)], [("d", 0), ("e", 0)]).tolist() == [2, 2]


def test_a_question_finds_its_article_by_its_right_answer():
    race = pd.DataFrame({"article": ["tea", "tea", "sky"], "question": "?", "answer": ["A", "B", "B"]})
    assert search_hits(None, race.assign(options=[["tea", "sky"]] * 3)).tolist() == [True, False, True]


def test_distilling_reads_no_test_text(tiny):
    trial = Trial(0, Data("sample"))
    held_out = sentences(trial.data.pairs("stsb", "train"))[:20]
    original = lib.load(tiny())
    read = {text for texts, _ in sentence_groups(trial, original, 200, held_out) for text in texts}
    mixed = mixed_groups(trial, original, 8 * 24)
    articles = {text for texts, _ in mixed[-2:] for text in texts}  # in groups of four
    assert read and read.isdisjoint(held_out)
    assert len(articles) == 8 and articles.isdisjoint(trial.data.table("race", "test").article)
