"""The architecture, against transformers' Funnel."""

import string
from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from transformers import FunnelBaseModel, FunnelConfig, FunnelForPreTraining, FunnelModel, FunnelTokenizer

import lib
from lib import funnel, sbert
from lib.engine.training import Recipe, train
from lib.folders.funnel import from_transformers
from lib.funnel import Funnel, Inputs, Layout, cost
from lib.funnel.convert import length_groups
from lib.funnel.groups import cuts, in_groups
from lib.funnel.pooling import Places, pool, select, upsample

SMALL = {"vocab_size": 60, "d_model": 16, "n_head": 2, "d_head": 6, "d_inner": 24, "block_sizes": [2, 1, 1]}


def oracle(kind=FunnelModel, **settings):
    torch.manual_seed(0)
    model = kind(FunnelConfig(**SMALL | settings)).eval()
    for weight in model.parameters():
        weight.data += 0.1 * torch.randn_like(weight)  # no bias stays zero
    return model


def batch(*lengths):
    """Sentence pairs, with junk where the padding is."""
    lengths, places = torch.tensor(lengths), torch.arange(max(lengths))
    segments = (places >= lengths[:, None] // 2).long().index_fill(1, torch.tensor([0]), 2)
    return Inputs(torch.randint(1, 60, segments.shape), segments, lengths)


def amply_padded(inputs, size=40):
    real = torch.arange(size) < inputs.lengths[:, None]
    ids, segments = (F.pad(x, (0, size - x.shape[1])) * real for x in inputs[:2])
    return {"input_ids": ids, "token_type_ids": segments, "attention_mask": real.long()}


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"pooling_type": "max"},
        {"pool_q_only": False},
        {"separate_cls": False},
        {"truncate_seq": False},
        {"block_sizes": [1, 2], "block_repeats": [1, 2]},
        {"block_sizes": [1, 1, 1, 1], "attention_type": "factorized"},
    ],
    ids=str,
)
@pytest.mark.parametrize("lengths", [(16,), (17,), (21, 8, 14, 11)], ids=str)
def test_encoder_and_decoder_equal_transformers(settings, lengths):
    theirs, inputs = oracle(**settings), batch(*lengths)
    ours, given = from_transformers(theirs), amply_padded(inputs)
    embedded = theirs.embeddings(given["input_ids"])
    encoded = theirs.encoder(embedded, given["attention_mask"], given["token_type_ids"]).last_hidden_state
    decoded, last = theirs(**given).last_hidden_state, ours.encode(inputs)[-1]
    for row, (length, short) in enumerate(zip(lengths, last.places.lengths, strict=True)):
        torch.testing.assert_close(last.states[row, :short], encoded[row, :short], atol=1e-5, rtol=0)
        torch.testing.assert_close(
            ours.decode(inputs)[row, :length], decoded[row, :length], atol=1e-5, rtol=0
        )


def test_a_batch_is_cut_where_that_saves_more_than_a_pass_costs():
    assert cuts([100, 90, 10, 10], price=15) == [2]  # 200 + 20 tokens and two passes
    assert cuts([100, 90, 10, 10], price=5) == [1, 2] and cuts([100, 90, 10, 10], price=181) == []
    model, inputs, shapes = from_transformers(oracle()), batch(9, 200, 7, 190, 12), []
    whole = model(inputs)
    model.register_forward_pre_hook(lambda _, given: shapes.append(given[0].ids.shape))
    torch.testing.assert_close(in_groups(model, inputs, width=768), whole, atol=1e-5, rtol=0)
    assert shapes == [(2, 200), (3, 12)]


@pytest.mark.parametrize("length", [11, 12, 13, 14])
def test_without_truncation_it_equals_transformers_on_an_unpadded_text(length):
    theirs, inputs = oracle(FunnelBaseModel, truncate_seq=False), batch(length, 20)
    expected = theirs(inputs.ids[:1, :length], token_type_ids=inputs.segments[:1, :length]).last_hidden_state[
        0
    ]
    states, places, _ = from_transformers(theirs, truncate=False).encode(inputs)[-1]
    torch.testing.assert_close(states[0][places.real[0]], expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    "switches",
    [
        {},
        {"pooling": "top-attention"},
        {"pooling": "top-attention", "separate_cls": False, "positions": "absolute"},
        {"separate_cls": False, "pool_query_only": False},
        {"truncate": False, "pooling": "max"},
        {"truncate": False, "separate_cls": False},
        {"positions": "absolute", "skip": False},
    ],
    ids=str,
)
def test_1_to_17_tokens_give_the_same_output_with_any_padding(switches):
    torch.manual_seed(0)
    model = Funnel(Layout.named("B1-1-1H16", vocabulary=60, **switches), decoder=True).eval()
    inputs = batch(*range(1, 18), 30)
    firsts, tokens = model(inputs), model.decode(inputs)
    for row in range(17):
        alone = Inputs(inputs.ids[[row], : row + 1], inputs.segments[[row], : row + 1], inputs.lengths[[row]])
        torch.testing.assert_close(model(alone)[0], firsts[row], atol=1e-5, rtol=0)
        torch.testing.assert_close(model.decode(alone)[0], tokens[row, : row + 1], atol=1e-5, rtol=0)


def test_training_and_inference_attend_alike():
    model, inputs = Funnel(Layout.named("B1-1H16", dropout=0.0), decoder=True), batch(9, 5)
    torch.testing.assert_close(model.train().decode(inputs), model.eval().decode(inputs), atol=1e-5, rtol=0)


def test_pooling_and_upsampling_by_hand():
    layout, states = Layout.named("B1-1H2"), torch.tensor([9.0, 1, 3, 5, 7, 2])[None, :, None]
    places = Places(torch.arange(6)[None], torch.zeros(1, 6, dtype=torch.long), torch.tensor([6]), 1, 6)

    def pooled(**switches):
        return pool(states, places, replace(layout, **switches))[0].flatten().tolist()

    assert pooled() == [9, 2, 6] and pooled(pooling="max") == [9, 3, 7]
    assert pooled(truncate=False) == [9, 2, 6, 2] and pooled(separate_cls=False) == [5, 4, 4.5]
    kept, where = select(states, places, layout, torch.tensor([[0.0, 1, 5, 2, 3, 9]]))
    assert kept.flatten().tolist() == [9, 3, 2] and where.positions.tolist() == [[0, 2, 5]]
    assert upsample(kept, 5, layout).flatten().tolist() == [9, 3, 3, 2, 2]


@pytest.mark.parametrize(
    ("name", "count", "layers"),
    [
        ("L12H768", 115_611_648, 12),
        ("B4-4-4H768", 115_611_648, 7),
        ("B6-3x2-3x2H768", 115_611_648, 10.5),
        ("B6-6-6H768", 161_696_256, 10.5),
    ],
)
def test_the_papers_layouts(name, count, layers):
    layout = Layout.named(name.lower())
    assert (layout.name, cost.parameters(layout), cost.linear_flops(layout)) == (name, count, layers)


@pytest.mark.parametrize("name", ["", "B6-6-6", "L6-6H768", "B6--6H768", "B6-0H768", "L2H7"])
def test_a_bad_layout_is_refused(name):
    with pytest.raises(lib.InputError, match="layout"):
        Layout.named(name)


def test_counted_flops_and_memory():
    flat = Layout.named("L1H64", positions="absolute")
    assert cost.counted_flops(flat, 10) == 2 * (12 * 64 * 64 * 10 + 2 * 10 * 10 * 64)
    inputs = Inputs.whole(torch.ones((4, 64), dtype=torch.long))
    flat, short = (
        cost.activation_bytes(Funnel(Layout.named(name)), inputs) for name in ("L3H64", "B1-1-1H64")
    )
    assert 0.45 < short / flat < 0.75


@pytest.fixture
def checkpoint(tmp_path):
    pieces = ["<pad>", "<unk>", "<cls>", "<sep>", "<mask>", "<s>", "</s>"]
    pieces += [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    tokenizer, model = (
        FunnelTokenizer({piece: i for i, piece in enumerate(pieces)}),
        oracle(FunnelForPreTraining),
    )
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path / "theirs")
    return tmp_path / "theirs", tokenizer, model.funnel


def test_a_transformers_checkpoint_opens_and_saves(checkpoint, texts, tmp_path):
    folder, tokenizer, theirs = checkpoint
    given = tokenizer(
        texts, padding="max_length", max_length=96, return_token_type_ids=True, return_tensors="pt"
    )
    embedded = theirs.embeddings(given["input_ids"])
    states = theirs.encoder(embedded, given["attention_mask"], given["token_type_ids"]).last_hidden_state
    kept = 1 + (given["attention_mask"].sum(1) - 1) // 4
    expected = torch.stack([row[:n].mean(0) for row, n in zip(states, kept, strict=True)]).detach()
    np.testing.assert_allclose(lib.load(folder).encode(texts), expected, atol=1e-5)
    lib.load(folder, pooling="cls").save(tmp_path / "ours")
    np.testing.assert_allclose(lib.load(tmp_path / "ours").encode(texts), states[:, 0].detach(), atol=1e-5)
    (tmp_path / "ours" / "tokenizer.json").unlink()
    with pytest.raises(lib.InputError, match="tokenizer.json"):
        lib.load(tmp_path / "ours")


def test_a_funnel_trains_as_an_sbert_backbone(checkpoint, pairs):
    losses = train(
        sbert.Regression(lib.load(checkpoint[0])), pairs, Recipe(steps=60, batch_size=21, learning_rate=3e-3)
    ).losses
    assert losses[-1] < losses[0] / 2


def test_conversion_keeps_the_weights_and_distillation_repairs_the_pooling(encoder, texts, pairs, tmp_path):
    wanted = encoder.encode(texts)
    np.testing.assert_allclose(funnel.from_bert(encoder, "L2").encode(texts), wanted, atol=1e-5)
    student = funnel.from_bert(encoder, "B1-1")

    def gap():
        return 1 - encoder.similarity(student.encode(texts), wanted).diagonal().mean()

    before = gap()
    train(
        funnel.Distillation(student),
        length_groups(student, texts, wanted, 4),
        Recipe(steps=40, learning_rate=2e-3),
    )
    assert gap() < before / 3 and np.array_equal(encoder.encode(texts), wanted)
    student.save(tmp_path / "m")
    np.testing.assert_array_equal(lib.load(tmp_path / "m").encode(texts), student.encode(texts))


def test_what_cannot_be_converted_is_refused(encoder, tiny):
    with pytest.raises(lib.InputError, match="at most 2 layers"):
        funnel.from_bert(encoder, "B1-2")
    with pytest.raises(lib.InputError, match="BERT's architecture"):
        funnel.from_bert(lib.load(tiny("distilbert")), "B1-1")
