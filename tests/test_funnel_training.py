"""Pretraining, the heads and their metrics."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer

from lib import funnel
from lib.engine.text import TextReader
from lib.engine.training import Recipe, train
from lib.errors import InputError
from lib.funnel import Funnel, Inputs, Layout, spans
from lib.funnel.pretraining import choose_spans
from sentlab.evaluation.answers import exact_match, overlap_f1
from sentlab.studies.funnel import prose

RECIPE = Recipe(steps=80, learning_rate=5e-3)


@pytest.fixture
def tokenizer(tiny):
    return AutoTokenizer.from_pretrained(tiny())


@pytest.fixture
def model(tokenizer):
    torch.manual_seed(0)
    return Funnel(Layout.named("B1-1H32", vocabulary=len(tokenizer), dropout=0.0, decoder_layers=1), True)


@pytest.fixture
def rows(tokenizer):
    return prose.rows(tokenizer, ["a red kite is up " * 100], 22)


def test_spans_hide_whole_words_up_to_15_percent():
    rng = np.random.default_rng(0)
    for _ in range(50):
        starts = np.concatenate([[True, True], rng.random(99) < 0.7, [True]])
        chosen = choose_spans(starts, 5, rng)
        assert 13 <= chosen.sum() <= 15 and not chosen[[0, -1]].any()
        assert (chosen[1:] == chosen[:-1])[~starts[1:]].all()  # a word's later pieces follow its first
    assert np.mean([np.diff(choose_spans(np.ones(102, bool), 5, rng)).sum() / 2 for _ in range(50)]) < 8


def test_chosen_tokens_are_masked_80_10_10(model, tokenizer, rows):
    ids, corrupted, chosen = funnel.Electra(model, tokenizer).corrupt(np.tile(rows, (15, 1)))
    assert torch.equal(ids[~chosen], corrupted[~chosen]) and chosen.sum(1).unique().tolist() == [3]
    assert (corrupted[chosen] == tokenizer.mask_token_id).float().mean() == pytest.approx(0.8, abs=0.03)
    assert (corrupted == ids)[chosen].float().mean() == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize("objective", [funnel.MaskedLanguageModel, funnel.Electra])
def test_pretraining_lowers_the_held_out_loss(objective, model, tokenizer, rows):
    learner = objective(model, tokenizer)
    before = learner.held_out(rows)
    assert np.array_equal(before, learner.held_out(rows))
    train(learner, rows, RECIPE)
    assert learner.held_out(rows).mean() < 0.6 * before.mean()


def test_another_share_is_hidden_and_an_impossible_one_refused(model, tokenizer, rows):
    chosen = funnel.MaskedLanguageModel(model, tokenizer, 0, share=0.4).corrupt(rows)[2]
    assert set(chosen.sum(dim=1).tolist()) == {8}
    for options in ({"share": 0}, {"share": 15}, {"skip_dropout": -0.1}):
        with pytest.raises(InputError, match="between 0 and 1"):
            funnel.Electra(model, tokenizer, **options)


def test_skip_dropout_takes_the_skip_from_whole_rows_and_only_in_training(model, rows):
    inputs = Inputs.whole(torch.tensor(rows[:1]).long().repeat(200, 1))
    without = Funnel(replace(model.layout, skip=False), True)
    without.load_state_dict(model.state_dict())
    mixed, whole = model.decode(inputs, skip_dropout=0.25), model.decode(inputs)
    kept, dropped = ((mixed - x).abs().amax(dim=(1, 2)) < 1e-5 for x in (whole, without.decode(inputs)))
    assert (kept ^ dropped).all() and 30 < dropped.sum() < 70
    torch.testing.assert_close(model.eval().decode(inputs, skip_dropout=1.0), whole, atol=1e-5, rtol=0)


def test_electra_weights_its_discriminator_and_starts_it_at_the_share(model, tokenizer, rows):
    electra = funnel.Electra(model, tokenizer, weight=3, share=0.2)
    electra.start_from(np.full(len(tokenizer), 1 / len(tokenizer)))
    assert electra.judge[-1].bias.sigmoid().item() == pytest.approx(0.2)
    torch.manual_seed(1)
    generator, discriminator = electra.losses(rows)
    torch.manual_seed(1)
    torch.testing.assert_close(electra(rows), generator + 3 * discriminator.mean())


def test_electras_generator_is_a_quarter_as_wide_and_shares_its_table(model, tokenizer, rows):
    learner = funnel.Electra(model, tokenizer)
    assert learner.generator.layout.width == 8 and learner.generator.words[0] is model.words
    torch.manual_seed(1)
    generator, discriminator = learner.losses(rows)
    torch.manual_seed(1)
    assert learner(rows).item() == pytest.approx((generator + 50 * discriminator.mean()).item())


def test_the_heads_learn_and_predict_in_order(model, tokenizer):
    reader, words = TextReader(tokenizer, 32), ["tea", "a long wet road", "oak", "red kite"]
    classes = [(word, i % 3) for i, word in enumerate(words)]
    scores = [(word, "ferry", i / 4) for i, word in enumerate(words)]
    choices = [("ferry", "which", list(np.roll(words, i)), i) for i in range(4)]
    for head, examples in (
        (funnel.TextClassifier(model, reader, 3), classes),
        (funnel.TextClassifier(model, reader, 1), scores),
        (funnel.MultipleChoice(model, reader), choices),
    ):
        train(head, examples, RECIPE)
        np.testing.assert_allclose(head.predict(examples), [example[-1] for example in examples], atol=0.1)


def test_a_span_is_found_in_a_passage_longer_than_a_window(model, tokenizer):
    reader = TextReader(tokenizer, 24)
    passages = [f"{'on we go ' * n}Red Kite{' on we go' * (5 - n)}" for n in range(6)]
    windows = [
        w
        for text in passages
        for w in spans.windows(reader, "who", text, (text.index("R"), text.index("R") + 8))
    ]
    assert max(len(w.ids) for w in windows) == 24 and any(w.answer == (0, 0) for w in windows)
    assert {tokenizer.decode(w.ids[w.answer[0] : w.answer[1] + 1]) for w in windows} == {"[CLS]", "Red Kite"}
    finder = funnel.SpanFinder(model, reader)
    train(finder, windows, RECIPE)
    assert finder.predict(["who"] * 7, [*passages, ""]) == ["Red Kite"] * 6 + [""]


def test_the_best_span_runs_forwards():
    assert spans.best_span(np.array([1.0, 0, 5, 0]), np.array([0.0, 6, 1, 3])) == (8, 2, 3)


@pytest.mark.parametrize(
    ("text", "f1"),
    [("The red kite!", 1), ("red red kite", 0.8), ("a tax form", 0), ("kite's", 2 / 3), ("", 0)],
)
def test_squad_scores_by_hand(text, f1):
    answers = ["red kite", "the kites nest"]
    assert exact_match(text, answers) == (f1 == 1) and overlap_f1(text, answers) == pytest.approx(f1)


def test_articles_lose_their_marks_and_are_held_out_whole(tokenizer):
    lines = [" = Kite = \n", "", "a well @-@ known <unk> bird", " = = Food = = ", "mice", "= Oak =", "a tree"]
    assert prose.articles(lines) == ["a well-known   bird mice", "a tree"]
    small = prose.smaller_vocabulary(tokenizer, ["zoo"], 10)  # too few even for the letters, which stay
    assert small.pad_token_id == 0 and small.tokenize("zoo") == ["z", "##o", "##o"]


def test_each_text_begins_a_row_and_a_long_one_has_several(tokenizer):
    rows = prose.rows(tokenizer, ["a b", "c d e f g h i j k l m n o p", "q r s t u v w x"], 8)
    assert tokenizer.batch_decode(rows[:, 1:-1]) == [
        "a b c d e f",
        "c d e f g h",
        "i j k l m n",
        "q r s t u v",
    ]


def test_rare_pieces_are_hidden_in_proportion_to_their_rarity(model, tokenizer):
    shares = np.full(len(tokenizer), 1e-9)
    shares[[10, 11]] = 0.8, 0.2
    learner = funnel.MaskedLanguageModel(model, tokenizer, 0, share=0.5)
    learner.start_from(shares, rarity=0.5)  # the odds are 1 to 2
    ids, _, chosen = learner.corrupt(np.tile([2, 10, 11, 3], (3_000, 1)))
    assert (ids[chosen] == 11).float().mean() == pytest.approx(2 / 3, abs=0.03)
    assert learner.head.bias.softmax(0)[11].item() == pytest.approx(1 / 3, abs=1e-3)  # 0.2 × 2 beside 0.8 × 1
