import copy
import sys

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer

import lib
from lib.engine.fast import int8
from sentlab.cache.fingerprint import fingerprint
from sentlab.cache.states import freeze

pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")


@pytest.mark.parametrize("architecture", list(int8.FAMILIES))
def test_vectors_are_near_the_fp32_ones_and_do_not_depend_on_the_batch(tiny, texts, architecture):
    encoder, threads = lib.load(tiny(architecture), int8=True), torch.get_num_threads()
    vectors, exact = encoder.encode(texts), SentenceTransformer(tiny(architecture)).encode(texts)
    assert 0 < np.abs(vectors - exact).max() < 0.05 * exact.std(axis=0).max() + 0.03
    assert np.array([encoder.encode(text) for text in texts]) == pytest.approx(vectors, abs=1e-5)
    assert encoder.encode([]).shape == (0, 16) and torch.get_num_threads() == threads


def test_it_copies_saves_its_fp32_weights_and_has_its_own_cache_key(tiny, encoder, texts, tmp_path):
    quantised = lib.load(tiny(), int8=True)
    key, vectors = fingerprint(quantised), quantised.encode(texts)
    assert key == fingerprint(quantised) != fingerprint(encoder)
    assert np.array_equal(copy.deepcopy(quantised).encode(texts), vectors)
    quantised.save(tmp_path / "m")
    assert lib.load(tmp_path / "m").encode(texts) == pytest.approx(encoder.encode(texts), abs=1e-6)


def test_what_it_cannot_run_is_refused(tiny, monkeypatch):
    with pytest.raises(lib.InputError, match="not for this mpnet"):
        lib.load(tiny("mpnet"), int8=True)
    with pytest.raises(lib.InputError, match="on the CPU"):
        lib.load(tiny(), int8=True, device="cuda")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(lib.InputError, match=r"pip install '.\[int8\]'"):
        lib.load(tiny(), int8=True)


def test_its_layers_cannot_be_frozen(tiny, tmp_path):
    with pytest.raises(lib.InputError, match="int8"):
        freeze(lib.load(tiny(), int8=True), 1, tmp_path)
