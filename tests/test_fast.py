"""Each fast path of training against the plain one, in values and in gradients."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import lib
from lib import laser
from lib.engine.fast import lstm
from lib.engine.fast.attention import attention_with_dropout
from lib.engine.fast.pointwise import GELU, Dropout, dropout_mask, linear_cross_entropy
from lib.funnel import Funnel, Inputs, Layout
from lib.funnel import fast as fast_funnel
from lib.laser.vocabulary import END, PAD


@pytest.fixture(autouse=True)
def same_numbers():
    torch.manual_seed(0)


def leaves(*shapes):
    return [torch.randn(shape, requires_grad=True) for shape in shapes]


def assert_alike(fast, plain, inputs):
    inputs, upstream = list(inputs), torch.randn_like(plain)
    results = [(x, torch.autograd.grad(x, inputs, upstream, allow_unused=True)) for x in (fast, plain)]
    torch.testing.assert_close(*results, atol=3e-5, rtol=1e-4)


@pytest.mark.parametrize("p", [0.1, 0.5])
def test_dropout_drops_its_share_independently_and_follows_the_seed(p):
    ones, dropout = torch.ones(400_001), Dropout(p)
    first, second = dropout(ones), dropout(ones)
    assert first.unique().tolist() == pytest.approx([0, 1 / (1 - p)])
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert np.abs(np.corrcoef([first[1:], first[:-1], second[1:]]) - np.eye(3)).max() < 0.01
    torch.manual_seed(0)
    assert torch.equal(dropout(ones), first)


def test_dropout_at_its_limits():
    x = torch.randn(3, 5).bfloat16()
    assert torch.equal(Dropout(0.0)(x), x) and torch.equal(Dropout(0.5).eval()(x), x)
    assert not Dropout(1.0)(x).any() and Dropout(0.5)(x).dtype == x.dtype
    assert Dropout(0.5)(x[:0]).shape == (0, 5)


@pytest.mark.parametrize("architecture", ["bert", "distilbert", "roberta"])
def test_p_is_the_one_switch_of_a_backbones_dropout(tiny, texts, architecture):
    encoder = lib.load(tiny(architecture)).train()
    with torch.profiler.profile() as profile:
        assert not torch.equal(encoder(texts), encoder(texts))
    assert not any("bernoulli" in event.key for event in profile.key_averages())
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    assert torch.equal(encoder(texts), encoder.eval()(texts))


def test_gelu():
    x = torch.cat([torch.linspace(-12, 12, 999), torch.tensor([-1e4, 1e4])]).requires_grad_()
    assert_alike(GELU("tanh")(x), F.gelu(x, approximate="tanh"), [x])


@pytest.mark.parametrize("rows, scale", [(9, 1), (9, 100), (0, 1)])
def test_cross_entropy_even_where_the_right_piece_has_no_chance(rows, scale):
    (states, weight, bias), wanted = leaves((rows, 4), (37, 4), (37,)), torch.randint(37, (rows,))
    plain = F.cross_entropy(F.linear(states, weight, scale * bias), wanted, reduction="none")
    assert_alike(linear_cross_entropy(states, weight, scale * bias, wanted), plain, [states, weight, bias])


def test_attention_under_dropout():
    lengths, qkv = [3, 3, 1, 5], leaves(*[(12, 2, 4)] * 3)
    torch.manual_seed(1)
    fast = attention_with_dropout(*qkv, [(3, 2), (1, 1), (5, 1)], 0.3, None)
    torch.manual_seed(1)
    masks, plain = dropout_mask(88, 0.3).split([2 * n * n for n in lengths]), []
    for mask, q, k, v in zip(masks, *(x.transpose(0, 1).split(lengths, 1) for x in qkv), strict=True):
        weights = (q @ k.mT / 2).softmax(2)
        plain.append((weights * mask.view_as(weights)) @ v)
    assert_alike(fast, torch.cat(plain, 1).transpose(0, 1), qkv)


@pytest.mark.parametrize("name", ["B1-1-1H16", "L2H16"])
@pytest.mark.parametrize("switches", [{}, {"separate_cls": False}, {"positions": "absolute"}], ids=str)
def test_a_funnel_decodes_some_tokens_as_it_does_all(name, switches):
    model = Funnel(Layout.named(name, vocabulary=60, dropout=0.0, **switches), decoder=True)
    inputs = Inputs(torch.randint(60, (3, 11)), torch.randint(2, (3, 11)), torch.tensor([11, 9, 4]))
    only = torch.zeros(3, 11, dtype=torch.bool)
    only[0, [2, 3, 10]] = only[1, [0, 5]] = True
    assert_alike(model.decode(inputs, only), model.decode(inputs)[only], model.parameters())


def compare_with_the_fast_funnel(name, switches):
    model = Funnel(Layout.named(name, vocabulary=60, heads=2, head_width=8, dropout=0.0, **switches), True)
    for weight in model.parameters():  # the biases too, which start at zero
        weight.data += 0.1 * torch.randn_like(weight)
    inputs, only = Inputs.whole(torch.randint(60, (3, 11))), torch.rand(3, 11) < 0.3
    with fast_funnel.compiled(model):
        fast = model.decode(inputs, only)
    assert_alike(fast, model.decode(inputs, only), model.parameters())


@pytest.mark.parametrize(
    "switches",
    [{}, {"separate_cls": False}, {"positions": "absolute"}, {"pooling": "top-attention"}],
    ids=str,
)
def test_the_funnels_fast_layer_with_no_compiler(switches, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.setattr(fast_funnel, "_kernel", fast_funnel._kernel.__wrapped__)
    compare_with_the_fast_funnel("B1-1-1H16", switches)


@pytest.mark.slow
def test_the_funnels_compiled_layer():
    compare_with_the_fast_funnel("L1H16", {})


@pytest.mark.slow
def test_the_funnels_fast_layer_with_a_compiler_that_fails(monkeypatch):
    monkeypatch.setattr(fast_funnel, "_kernel", fast_funnel._kernel.__wrapped__)
    with torch._inductor.config.patch({"cpp.cxx": ("false",), "force_disable_caches": True}):
        compare_with_the_fast_funnel("L1H8", {})


def test_lasers_decoder(monkeypatch):
    decoder = laser.Decoder(10, {"es": np.array([7, 9, 4])}, 6, 5, 8, gain=4.0).eval()
    (vectors,), calls, unroll = leaves((4, 6)), [], lstm.unroll
    target = torch.tensor([[7, END, PAD, PAD], [9, PAD, 4, END], [PAD] * 4, [7, 7, END, PAD]]).T
    monkeypatch.setattr(lstm, "unroll", lambda *arguments: calls.append(1) or unroll(*arguments))
    fast, step = decoder(vectors, target, "es"), laser.Decoder.step
    monkeypatch.setattr(laser.Decoder, "step", lambda *arguments: step(*arguments))  # a reader's own
    assert_alike(fast, decoder(vectors, target, "es"), [vectors, *decoder.parameters()])
    assert len(calls) == 1
