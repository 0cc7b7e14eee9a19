"""What lessons 07 and 08 feed their models, and how they measure the last block."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import AutoModel

from lib.funnel import Funnel, Inputs, Layout
from sentlab.cache.offline import tiny_bert
from sentlab.data.source import Data
from sentlab.data.splits import sentences
from sentlab.studies.funnel import collapse, heads, news
from sentlab.studies.funnel.conversion import Converter, search_hits
from sentlab.trials.trial import Trial

ROWS = np.random.default_rng(0).integers(20, size=(6, 9))


@pytest.fixture
def model():
    torch.manual_seed(0)
    return Funnel(Layout.named("B1-1H16", vocabulary=20, dropout=0.0), decoder=True).eval()


def test_the_vocabulary_keeps_the_commonest_whole_words():
    tokenizer = news.word_vocabulary([news.tidy("Tea #39;s tea,\\tea, or coffee")], len(news.SPECIAL) + 2)
    assert tokenizer.tokenize("TEA, coffee") == ["tea", ",", "[UNK]"]


def test_a_shuffled_text_keeps_its_words():
    text = "one two three four five six seven eight"
    (plain, no), (shuffled, yes) = news.half_shuffled([text, text], 7)
    assert (no, yes) == (0, 1) and plain == text.removesuffix(" eight") != shuffled
    assert Counter(shuffled.split()) == Counter(plain.split())


def test_pretraining_reads_nothing_of_the_test_split():
    class Split(Data):
        def table(self, name, split, config=None, limit=None):
            return pd.DataFrame({"text": [f"{split} " * 20] * 4, "label": range(4)})

    text = news.News(Split("sample"), texts=0, labels=2, tests=0, length=8, vocabulary=50)
    assert set(text.tokenizer.convert_ids_to_tokens(np.unique(text.rows[:, 1:-1]).tolist())) == {"train"}
    assert (text.held_out[:, 1:-1] == text.tokenizer.unk_token_id).all()
    assert [(len(train), len(test)) for train, test, _ in text.tasks.values()] == [(2, 4), (2, 4)]


def test_the_varying_share_by_hand(model):
    states = model.encode(Inputs.whole(torch.tensor(ROWS)))[-1].states[:, 1:].detach().numpy().reshape(-1, 16)
    shared = np.square(states.mean(axis=0)).sum() / np.square(states).sum(axis=1).mean()
    assert collapse.varying_share(model, ROWS) == pytest.approx(1 - shared, abs=1e-5)


def test_a_silenced_block_says_one_thing_and_recovers(model):
    with collapse.silenced(model):
        assert collapse.varying_share(model, ROWS) == pytest.approx(0, abs=1e-6)
    assert collapse.varying_share(model, ROWS) > 0.5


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
    converter = Converter(trial, tiny(), 200, held_out)
    before = len(converter.groups)
    converter.add_articles(8)
    read = {text for texts, _ in converter.groups[:before] for text in texts}
    articles = {text for texts, _ in converter.groups[before:] for text in texts}
    assert read and read.isdisjoint(held_out)
    assert len(articles) == 8 and articles.isdisjoint(trial.data.table("race", "test").article)
