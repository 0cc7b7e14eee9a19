import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

import lib
from lib import laser
from lib.engine.text import TruncationWarning
from lib.engine.training import train
from lib.laser.batches import upsampled
from lib.laser.encoder import CentredBiLSTM
from lib.laser.objective import contrastive_loss
from lib.laser.vocabulary import END, PAD, UNKNOWN, make_reader, token_ids
from sentlab.cache.stages import Stages
from sentlab.data import parallel, phrasebook
from sentlab.data.source import Data
from sentlab.evaluation.retrieval import mean_accuracy
from sentlab.studies.laser import lab as laser_lab

TEXTS = [phrasebook.say(m, x) for m in phrasebook.MEANINGS[::7] for x in phrasebook.PHRASES]
TEXTS += ["แมวกินปลา", "猫は魚を食べます。", 'It\'s "x" - <y>?', "/"] * 2
DESIGN = replace(
    laser_lab.BASES["quick"], languages=["es", "de"], layers=1, hidden=32, updates=80, learning_rate=1e-2
)


@pytest.fixture(scope="module")
def reader():
    return make_reader(laser.learn_vocabulary(TEXTS, 200), 80)


@pytest.fixture
def model(reader):
    torch.manual_seed(0)
    return laser.LaserEncoder(laser.BiLSTM(len(reader.tokenizer), 8, 6, 2), reader).eval()


@pytest.fixture(scope="module")
def corpus():
    return parallel.prepare({x: parallel.published(Data("sample"), x) for x in ("es", "de")}, [])


def ids(reader, text):
    return reader([text])[0][0].ids


def test_spelling_variants_read_alike(reader):
    assert ids(reader, " IT’S\u00a0 „x“\t— \u200e＜y＞？\x07\n") == ids(reader, 'it\'s "x" - <y>?')


@pytest.mark.parametrize("text", ["แมวกินปลา", "猫は魚を食べます.", "der arzt 喝茶 дома."])
def test_texts_without_spaces_and_mixed_texts_survive(reader, text):
    pieces = ids(reader, text)
    assert UNKNOWN not in pieces and pieces[-1] == END and reader.tokenizer.decode(pieces[:-1]) == text


def test_a_common_word_is_one_piece_with_its_space(reader):
    assert reader.tokenizer.tokenize("in the, in") == ["▁in", "▁the", ",", "▁in"]


def test_special_pieces_cannot_be_typed(reader):
    assert not {PAD, END} & set(ids(reader, "<pad> a </s> b")[:-1])


@pytest.mark.slow
def test_another_process_learns_the_same_vocabulary():
    code = (
        "import sys, json; from lib.laser import learn_vocabulary as f; print(f(json.load(sys.stdin), 200))"
    )
    other = subprocess.run(
        [sys.executable, "-c", code], input=json.dumps(TEXTS), capture_output=True, text=True
    )
    assert other.stdout.strip() == laser.learn_vocabulary(TEXTS, 200)


def test_the_encoder_equals_torchs_packed_bidirectional_lstm(model):
    network, oracle = model.backbone, nn.LSTM(8, 6, 2, bidirectional=True)
    for suffix, layers in (("", network.forwards), ("_reverse", network.backwards)):
        for depth, layer in enumerate(layers):
            for name, weight in layer.named_parameters():
                getattr(oracle, f"{name[:-1]}{depth}{suffix}").data = weight.data
    tokens, lengths = torch.randint(3, 50, (7, 4)), torch.tensor([2, 7, 1, 5])
    packed = pack_padded_sequence(network.embed(tokens), lengths, enforce_sorted=False)
    expected = pad_packed_sequence(oracle(packed)[0], padding_value=-np.inf)[0].amax(0)
    assert (expected < 0).any()  # so zeros in the padding would show
    torch.testing.assert_close(network(tokens, lengths), expected)


def test_the_papers_encoder_has_the_released_models_size():
    with torch.device("meta"):
        assert sum(p.numel() for p in laser.BiLSTM(73_640).parameters()) == 52_179_456


@pytest.mark.parametrize("shortcut", [False, True])
def test_the_decoder_equals_an_lstm_that_reads_the_vector_at_every_step(shortcut):
    torch.manual_seed(0)
    targets = {"en": np.array([5, 6]), "es": np.array([7, 9, 4])}
    decoder, oracle = laser.Decoder(10, targets, 6, 5, 8, shortcut=shortcut).eval(), nn.LSTM(5 + 6 + 32, 8)
    oracle.weight_ih_l0.data = torch.cat([decoder.from_token.weight, decoder.from_sentence.weight], 1)
    oracle.weight_hh_l0.data, oracle.bias_ih_l0.data = decoder.from_state.weight, decoder.from_sentence.bias
    oracle.bias_hh_l0.data.zero_()
    vectors, target = torch.randn(2, 6), torch.tensor([[7, 9], [5, END], [END, PAD]])
    constant = torch.cat([vectors, decoder.languages.weight[[1, 1]]], 1).expand(3, -1, -1)
    inputs = torch.cat([decoder.embed(torch.tensor([[END, END], [7, 9], [5, END]])), constant], 2)
    states = decoder.narrow(oracle(inputs, (decoder.start(vectors)[None],) * 2)[0])
    logits = decoder.outputs[1].logits(states + vectors @ decoder.shortcut.weight.T if shortcut else states)
    slots = torch.tensor([[3, 4], [1, 0], [0, -100]])  # among </s>, <unk>, 4, 7, 9; Spanish has no 5
    expected = F.cross_entropy(logits.transpose(1, 2), slots, reduction="none")
    torch.testing.assert_close(decoder(vectors, target, "es"), expected)


def test_the_contrastive_loss_by_hand():
    loss = contrastive_loss(torch.eye(2), 3 * torch.eye(2), temperature=1)
    assert float(loss) == pytest.approx(np.log(1 + np.exp(-1)))


def test_a_vector_does_not_depend_on_its_batch(model):
    vectors = model.encode(["tea", "my brother " * 12, "", " ", "tea"])
    np.testing.assert_allclose(vectors[[0, 4]], [model.encode("tea")] * 2, atol=1e-6)
    assert np.isfinite(vectors).all() and model.encode([]).shape == (0, 12)
    with pytest.warns(TruncationWarning, match="1 of 2"):
        model.encode(["tea " * 100, "tea"])


def test_a_saved_encoder_opens_with_the_same_vectors(model, tmp_path):
    model.save(tmp_path / "m")
    lib.load(tmp_path / "m").save(tmp_path / "m")
    texts = [*TEXTS[:20], "</s> <pad>", "it's " * 60]
    with pytest.warns(TruncationWarning):
        np.testing.assert_array_equal(lib.load(tmp_path / "m").encode(texts), model.encode(texts))
    with pytest.raises(lib.InputError, match="max-pooled"):
        lib.load(tmp_path / "m", pooling="mean")


@pytest.mark.parametrize("name", ["laser.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_folder_is_refused(model, tmp_path, name):
    model.save(tmp_path / "m")
    (tmp_path / "m" / name).write_text("{}")
    with pytest.raises(lib.InputError, match="can't be opened"):
        lib.load(tmp_path / "m")


def test_batches_keep_to_the_budget_and_small_routes_are_repeated(reader):
    assert upsampled([900, 100], 0.5).tolist() == [900, 300]
    sentences = laser.Sentences.of(token_ids(reader, TEXTS))
    pairs = np.column_stack([np.arange(1_000), np.arange(1_000)[::-1]])
    routes = [laser.Route("de", "en", pairs[:900]), laser.Route("de", "es", pairs[900:])]
    schedule = laser.make_schedule(sentences, routes, tokens=120)
    assert np.bincount(schedule.pairs[:, 0]).tolist() == [1] * 900 + [3] * 100
    for batch, rows in zip(schedule, map(schedule.rows, range(len(schedule))), strict=True):
        assert max(batch.source.size, batch.target.size) <= 120
        assert batch.language == ("en" if rows[0, 0] < 900 else "es")
        assert [i for i in batch.target[:, -1] if i != PAD] == ids(reader, TEXTS[rows[-1, 1]])


def test_sources_share_a_batch_only_if_mixed(reader):
    sentences, pairs = laser.Sentences.of(token_ids(reader, ["tea"] * 40)), np.arange(40).reshape(20, 2)
    routes = [laser.Route("de", "en", pairs[:10]), laser.Route("fr", "en", pairs[10:])]
    for mixed in (False, True):
        plan = laser.make_schedule(sentences, routes, tokens=30, mixed=mixed)
        assert any(rows.min() < 20 <= rows.max() for rows in map(plan.rows, range(len(plan)))) == mixed


def test_only_a_lone_target_copies_itself():
    assert set(laser_lab.routes_of(DESIGN)) == {("en", "es"), ("es", "en"), ("de", "en"), ("de", "es")}
    assert set(laser_lab.routes_of(replace(DESIGN, targets=["en"]))) == {
        ("en", "en"),
        ("es", "en"),
        ("de", "en"),
    }


def test_long_pairs_can_be_left_out(corpus):
    whole, cut = (laser_lab.build(replace(DESIGN, longest=n), corpus.train, Stages())[1] for n in (0, 14))
    assert whole.sentences.lengths[whole.pairs].max() > cut.sentences.lengths[cut.pairs].max() == 14


def test_the_included_encoder_finds_translations_in_any_script():
    english = ["The weather is cold today.", "I like to read books.", "My father is a doctor."]
    others = {
        "de": ["Heute ist das Wetter kalt.", "Ich lese gern Bücher.", "Mein Vater ist Arzt."],
        "ru": ["Сегодня холодная погода.", "Я люблю читать книги.", "Мой отец — врач."],
        "zh": ["今天天气很冷。", "我喜欢看书。", "我父亲是医生。"],
    }
    encoder = lib.load("sentlab-laser")
    for texts in others.values():
        closeness = encoder.similarity(encoder.encode(texts), encoder.encode(english))
        assert closeness.argmax(axis=1).tolist() == [0, 1, 2]


def test_a_centred_encoder_subtracts_its_mean_and_keeps_it_when_saved(corpus, tmp_path):
    plain = laser_lab.build(DESIGN, corpus.train, Stages())[0].encoder
    texts, mean = parallel.aligned(corpus.test, ["de"]).de[:5], torch.linspace(-1, 1, plain.dimension)
    laser.LaserEncoder(CentredBiLSTM.of(plain.backbone, mean), plain.reader).save(tmp_path / "centred")
    found = lib.load(tmp_path / "centred").encode(texts)
    np.testing.assert_allclose(found, plain.encode(texts) - mean.numpy(), atol=1e-6)


def test_whitening_evens_out_the_widest_differences_and_is_saved(corpus, tmp_path):
    plain, pairs = laser_lab.build(DESIGN, corpus.train, Stages())[0].encoder, corpus.train["de"][:300]
    sides = list(pairs.non_english), list(pairs.english)
    laser.whitened(plain, *sides, directions=3).save(tmp_path / "whitened")
    (x, y), (u, v) = (
        [model.encode(side) for side in sides] for model in (plain, lib.load(tmp_path / "whitened"))
    )
    before, after = (np.linalg.svd(gaps, compute_uv=False) for gaps in (x - y, u - v))
    assert before[0] > 1.2 * before[3]
    np.testing.assert_allclose(after, np.minimum(before, before[3]), atol=1e-4)
    np.testing.assert_allclose((u + v).mean(axis=0), 0, atol=1e-5)
    again = laser.whitened(lib.load(tmp_path / "whitened"), *sides, directions=3)  # replaces the first
    np.testing.assert_allclose(again.encode(sides[0]), u, atol=1e-5)


def test_training_aligns_languages_and_the_decoder_translates(corpus):
    design = replace(DESIGN, contrastive=1.0, updates=400, shortcut=True)
    model, schedule = laser_lab.build(design, corpus.train, Stages())
    assert all(isinstance(x, np.memmap) for x in (schedule.pairs, *vars(schedule.sentences).values()))
    test = parallel.aligned(corpus.test, ["de"])
    assert mean_accuracy(model.encoder, [test]) < 15
    train(model, schedule, laser_lab.recipe_of(design))
    assert mean_accuracy(model.encoder, [test]) > 80
    assert np.mean(np.array(model.translate(test.de, "en")) == test.en.str.lower()) > 0.3
    right, wrong = (
        model.held_out_loss(test.de, english, "en").mean() for english in (test.en, test.en[::-1])
    )
    assert right < wrong / 2


def test_the_nli_loss_is_added_with_its_weight(corpus):
    nli, losses = Data("sample").table("xnli", "train"), []
    for weight in (0.0, 1.0, 3.0):
        model, schedule = laser_lab.build(replace(DESIGN, nli=weight), corpus.train, Stages(), nli)
        losses.append(model([schedule[0]]).item())
    assert losses[1] - losses[0] == pytest.approx(np.log(3), abs=0.1)
    assert losses[2] - losses[0] == pytest.approx(3 * (losses[1] - losses[0]), abs=1e-4)
