import copy
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from threading import Barrier

import cloudpickle
import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification

import lib
from lib.engine.device import precision
from lib.engine.frozen import Frozen
from lib.engine.training import Recipe, train
from lib.folders.sbert import load_cross_encoder
from lib.sbert import PairScoring, Regression
from sentlab.cache import states
from sentlab.cache.fingerprint import fingerprint
from sentlab.cache.states import freeze

ARCHITECTURES = ["bert", "distilbert", "roberta", "xlm-roberta"]
RECIPE = Recipe(epochs=2, batch_size=4, learning_rate=1e-2, evaluations=2)
X86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
MANY = [f"{'a' * i} {'b' * j}" for i in range(1, 20) for j in range(1, 9)]


@pytest.fixture
def computed(monkeypatch):
    """Every text that goes through the lower layers."""
    seen, original = [], states.Stored.computing

    @contextmanager
    def counting(self):
        with original(self) as compute:
            yield lambda batch: (seen.extend(batch), compute(batch))[1]

    monkeypatch.setattr(states.Stored, "computing", counting)
    return seen


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_only_the_top_learns_and_the_saved_model_is_whole(tiny, pairs, texts, tmp_path, architecture):
    encoder = freeze(lib.load(tiny(architecture)), 1, tmp_path / "states")
    before = copy.deepcopy(encoder.state_dict())
    train(Regression(encoder), pairs, RECIPE)
    changed = [name for name, x in encoder.state_dict().items() if not torch.equal(x, before[name])]
    assert changed and all(".layer.1." in name for name in changed)
    encoder.save(tmp_path / "model")
    expected = SentenceTransformer(str(tmp_path / "model"), device="cpu").encode(texts + MANY)
    np.testing.assert_allclose(encoder.encode(texts + MANY), expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_cross_encoder_scores_alike_and_trains(tiny, pairs, tmp_path, architecture, layers):
    cross = load_cross_encoder(tiny(architecture, AutoModelForSequenceClassification))
    a, b, _ = zip(*pairs, strict=True)
    expected = cross.score(a, b)
    np.testing.assert_allclose(freeze(cross, layers, tmp_path).score(a, b), expected, atol=1e-5)
    train(PairScoring(cross), pairs, RECIPE)
    assert not np.allclose(cross.score(a, b), expected, atol=1e-3)


def test_poolings_and_copies_share_one_pass(tiny, tmp_path, computed):
    for pooling in ("mean", "max", "cls"):
        encoder = lib.load(tiny(), pooling=pooling)
        expected = encoder.encode(MANY)
        np.testing.assert_allclose(freeze(encoder, 2, tmp_path).encode(MANY), expected, atol=1e-5)
    for twin in (copy.deepcopy(encoder), pickle.loads(cloudpickle.dumps(encoder))):
        assert twin.frozen.body is twin.backbone
        np.testing.assert_array_equal(twin.encode(MANY), encoder.encode(MANY))
    assert len(computed) == len(MANY)


def test_other_lower_weights_get_other_states(tiny, texts, tmp_path):
    frozen, plain = freeze(lib.load(tiny()), 1, tmp_path), lib.load(tiny())
    frozen.encode(texts)
    torch.nn.init.normal_(plain.backbone.embeddings.LayerNorm.bias)
    frozen.load_state_dict(plain.state_dict())
    np.testing.assert_allclose(frozen.encode(texts), plain.encode(texts), atol=1e-5)


def test_a_key_depends_on_the_layers_but_not_on_the_store(tiny, texts, tmp_path):
    used, unused, deeper = (freeze(lib.load(tiny()), n, tmp_path / str(i)) for i, n in enumerate([1, 1, 2]))
    used.encode(texts)
    assert fingerprint(used) == fingerprint(unused) != fingerprint(deeper)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_fresh_stored_and_resumed_runs_agree(tiny, pairs, tmp_path, computed, monkeypatch, precision):
    monkeypatch.setenv("SENTLAB_PRECISION", precision)
    fresh, paused, resumed = (Regression(freeze(lib.load(tiny()), 1, tmp_path / "s")) for _ in range(3))
    options = {"dev_score": lambda: 1.0, "checkpoint": tmp_path / "c"}
    train(fresh, pairs, RECIPE, dev_score=lambda: 1.0)
    train(paused, pairs, RECIPE, stop_at=7, **options)
    assert not any("embeddings" in name or ".layer.0." in name for name in load_file(tmp_path / "c"))
    train(resumed, pairs, RECIPE, **options)
    torch.testing.assert_close(resumed.state_dict(), fresh.state_dict(), atol=0, rtol=0)
    assert len(computed) == 7


def test_states_have_no_dropout_and_do_not_depend_on_their_batch(encoder, tmp_path):
    tokens, _ = encoder.reader(MANY)
    stored = freeze(encoder, 2, tmp_path).train().frozen.states(tokens)
    alone = [Frozen(encoder.backbone, 2).states([text]) for text in tokens]
    torch.testing.assert_close(stored, torch.cat(alone), atol=0 if X86 else 1e-5, rtol=0)
    assert encoder.backbone.training


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0xFF
    content[23] ^= 0xFF
    path.write_bytes(content)


DAMAGE = {
    "cut short": lambda path: os.truncate(path, path.stat().st_size - 101),
    "zeroed tail": lambda path: path.write_bytes(path.read_bytes()[:-101] + bytes(101)),
    "flipped": flip,
}


@pytest.mark.parametrize("file", ["states", "index"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_computed_again_once(tiny, tmp_path, computed, damage, file):
    expected = freeze(lib.load(tiny()), 1, tmp_path / "s").encode(MANY)
    DAMAGE[damage](*tmp_path.glob(f"s/*/{file}"))
    for most in (5, 0):
        computed.clear()
        np.testing.assert_allclose(
            freeze(lib.load(tiny()), 1, tmp_path / "s").encode(MANY), expected, atol=1e-6
        )
        assert bool(most) <= len(computed) <= most


def test_the_folder_may_vanish_under_a_model(encoder, texts, tmp_path):
    expected = freeze(encoder, 1, tmp_path / "s")(texts)
    shutil.rmtree(tmp_path / "s")
    torch.testing.assert_close(encoder(texts), expected)


def test_workers_divide_the_texts(tiny, tmp_path, computed, monkeypatch):
    monkeypatch.setitem(states.BATCH_TOKENS, "cpu", 32)
    encoders, meet = [freeze(lib.load(tiny()), 1, tmp_path) for _ in range(3)], Barrier(3, timeout=60)

    def work(encoder):
        meet.wait()
        return encoder.encode(MANY)

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(work, encoders)
    assert len(computed) == len(MANY) and all(np.array_equal(first, other) for other in others)


def test_impossible_requests_are_refused(tiny, encoder, pairs, tmp_path):
    for model, layers, message in [
        (lib.load(tiny("mpnet")), 1, "not in a MPNetModel"),
        (encoder, 3, "From 1 to 2"),
        (encoder, 0, "From 1 to 2"),
    ]:
        with pytest.raises(lib.InputError, match=message):
            freeze(model, layers, tmp_path)
    with pytest.raises(lib.InputError, match="nothing to train"):
        train(Regression(freeze(encoder, 2, tmp_path)), pairs, RECIPE)
    train(Regression(freeze(encoder, 1, tmp_path)), pairs, replace(RECIPE, steps=1))


@pytest.mark.skipif(precision(torch.device("cpu")) != "bf16", reason="this processor has no bf16")
def test_states_in_mixed_precision_are_close_and_kept_apart(tiny, tmp_path):
    rough, exact = (freeze(lib.load(tiny()), 1, tmp_path, mixed).encode(MANY) for mixed in (True, False))
    np.testing.assert_allclose(exact, lib.load(tiny()).encode(MANY), atol=1e-5)
    assert 1e-5 < abs(rough - exact).max() < 0.05
