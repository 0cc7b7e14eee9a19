"""The CUDA paths against the CPU. They run only where there is a GPU."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer

import lib
from lib import funnel, laser
from lib.engine import packing
from lib.engine.device import autocast, precision
from lib.engine.neighbours import both_ways
from lib.engine.training import Recipe, train
from lib.funnel import Funnel, Inputs, Layout
from lib.sbert import Regression
from sentlab.cache.stages import Stages
from sentlab.data import parallel
from sentlab.data.source import Data
from sentlab.studies.laser import lab

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(autouse=True)
def on_the_gpu(isolated, monkeypatch):
    monkeypatch.setenv("SENTLAB_DEVICE", "cuda")
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)


@pytest.mark.parametrize("architecture", ["bert", "distilbert", "roberta", "mpnet"])
def test_fp32_vectors_are_the_cpus(tiny, texts, architecture):
    on_cpu = lib.load(tiny(architecture), device="cpu").encode(texts)
    assert lib.load(tiny(architecture)).encode(texts) == pytest.approx(on_cpu, abs=1e-4)


def test_bf16_takes_the_variable_length_kernel(tiny, texts, monkeypatch):
    if precision(torch.device("cuda")) != "bf16":
        pytest.skip("this GPU has no bf16")
    calls, kernel = [], packing._varlen_attention
    monkeypatch.setattr(packing, "_varlen_attention", lambda *given: calls.append(1) or kernel(*given))
    encoder = lib.load(tiny())
    cosines = encoder.similarity(encoder.encode(texts, mixed_precision=True), encoder.encode(texts))
    assert calls and np.diag(cosines).min() > 0.999


def test_training_in_mixed_precision_learns(tiny, pairs):
    objective = Regression(lib.load(tiny()))
    before = objective(pairs).item()
    train(objective, pairs, Recipe(epochs=8, batch_size=4, learning_rate=5e-3))
    assert objective(pairs).item() < before / 2


def test_laser_and_the_funnel_equal_the_cpus():
    torch.manual_seed(0)
    ids, lengths = torch.randint(3, 50, (3, 17)), torch.tensor([17, 4, 9])
    network = laser.BiLSTM(50, 8, 8, 2).eval()
    on_gpu = copy.deepcopy(network).cuda()(ids.T.cuda(), lengths.cuda())
    torch.testing.assert_close(on_gpu.cpu(), network(ids.T, lengths), atol=1e-4, rtol=0)
    model, inputs = Funnel(Layout.named("B1-1-1H64", vocabulary=50)).eval(), Inputs(ids, 0 * ids, lengths)
    on_gpu = copy.deepcopy(model).cuda()(Inputs(*(x.cuda() for x in inputs)))
    torch.testing.assert_close(on_gpu.cpu(), model(inputs), atol=1e-4, rtol=0)


def test_under_dropout_a_layer_attends_in_one_call_and_not_through_cudnn(tiny, texts):
    encoder = lib.load(tiny(), layers=1).train()
    with torch.autograd.profiler.profile() as profile, autocast(torch.device("cuda")):
        vectors = encoder(texts)
    names = [event.name for event in profile.function_events]
    assert names.count("aten::scaled_dot_product_attention") == 1
    assert not any("cudnn_attention" in name for name in names) and vectors.isfinite().all()


def test_every_layer_of_the_papers_laser_gets_its_gradient_in_mixed_precision():
    torch.manual_seed(0)
    network, norms = laser.BiLSTM(500, dropout=0.0).cuda(), []
    ids, lengths = torch.randint(3, 500, (20, 16)).cuda(), torch.full((16,), 20).cuda()
    for mixed in (False, True):
        network.zero_grad()
        with autocast(ids.device, mixed):
            vectors = network(ids, lengths)
        (1e-8 * vectors.float().sum()).backward()  # too small for fp16
        norms.append(torch.stack([lstm.weight_ih_l0.grad.norm() for lstm in network.forwards]))
    assert norms[0].min() > 0
    torch.testing.assert_close(*norms, atol=0, rtol=0.05)


def test_laser_learns_to_translate():
    design = replace(
        lab.BASES["quick"], languages=["es"], layers=2, hidden=32, updates=80, learning_rate=1e-2
    )
    corpus = parallel.prepare({"es": parallel.published(Data("sample"), "es")}, [])
    losses = train(*lab.build(design, corpus.train, Stages()), lab.recipe_of(design)).losses
    assert np.mean(losses[-10:]) < 0.7 * losses[0]


@pytest.mark.parametrize("objective", [funnel.MaskedLanguageModel, funnel.Electra])
def test_the_funnel_learns_in_pretraining(tiny, objective):
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(tiny())
    model = Funnel(Layout.named("B1-1-1H64", vocabulary=len(tokenizer)), decoder=True)
    learner, rows = objective(model, tokenizer).cuda(), np.random.default_rng(0).integers(5, 9, (64, 16))
    losses = train(learner, rows, Recipe(steps=40, learning_rate=3e-3)).losses
    assert np.mean(losses[-10:]) < 0.7 * losses[0] and np.isfinite(learner.held_out(rows)).all()


def test_neighbours_are_the_cpus(monkeypatch):
    left, right = np.random.default_rng(0).normal(size=(2, 300, 8))
    on_gpu = both_ways(left, right, 4, block=128)
    monkeypatch.setenv("SENTLAB_DEVICE", "cpu")
    for (_, found), (_, expected) in zip(on_gpu, both_ways(left, right, 4, block=128), strict=True):
        np.testing.assert_array_equal(found, expected)
