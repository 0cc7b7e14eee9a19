from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pandas as pd
import pytest
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
from transformers import AutoModelForSequenceClassification
from transformers.activations import ACT2FN

import lib
from lib.engine import model as engine
from lib.engine.packing import token_batches
from lib.engine.text import TruncationWarning
from lib.folders.sbert import load_cross_encoder
from lib.sbert.pooling import POOLINGS, cls_pool, max_pool, mean_pool
from lib.sbert.saving import write_cross_encoder

ARCHITECTURES = ["bert", "distilbert", "roberta", "xlm-roberta", "mpnet"]


@pytest.fixture
def avx512(monkeypatch):
    """Weights are prepacked only on such a processor, though any x86 can do it."""
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        pytest.skip("needs x86")
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")


def test_pooling_by_hand():
    states, lengths = torch.tensor([[-1.0, -2], [-3, -4], [9, 9]]), torch.tensor([2, 1])
    assert mean_pool(states, lengths).tolist() == [[-2, -3], [9, 9]]
    assert max_pool(states, lengths).tolist() == [[-1, -2], [9, 9]]
    assert cls_pool(states, lengths).tolist() == [[-1, -2], [9, 9]]


@pytest.mark.parametrize("pooling", ["mean", "max", "cls"])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_vectors_equal_sentence_transformers(tiny, texts, architecture, pooling):
    oracle = SentenceTransformer(
        modules=[Transformer(tiny(architecture)), Pooling(16, pooling)], device="cpu"
    )
    ours = lib.load(tiny(architecture), pooling=pooling)
    np.testing.assert_allclose(ours.encode(texts), oracle.encode(texts), atol=1e-5)
    np.testing.assert_allclose(ours.encode("tea"), ours.encode(["w " * 60, "tea"])[1], atol=1e-5)


@pytest.mark.usefixtures("avx512")
@pytest.mark.parametrize("activation", ["gelu", "relu"])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_prepacked_layers_change_nothing(tiny, texts, architecture, activation, monkeypatch):
    encoder = lib.load(tiny(architecture))
    for module in encoder.modules():
        if hasattr(module, "intermediate_act_fn"):
            module.intermediate_act_fn = ACT2FN[activation]
            torch.nn.init.normal_(module.dense.weight)  # large enough for the activation to matter
    plain = encoder.encode(texts[:4])
    monkeypatch.setattr(engine, "WORTH_PREPACKING", 1)
    np.testing.assert_allclose(encoder.encode(texts[:4]), plain, atol=1e-5)


@pytest.mark.usefixtures("avx512")
@pytest.mark.parametrize("architecture", ["bert", "distilbert", "mpnet"])
def test_encoding_multiplies_with_prepacked_weights_unless_onednn_is_off(tiny, architecture, monkeypatch):
    encoder = lib.load(tiny(architecture))
    many = [letter * 60 + " " + "b" * 60 for letter in "abcdefghijklmnopqr"]  # enough to be worth it

    def operators():
        with torch.profiler.profile() as profile:
            encoder.encode(many)
        return {event.key for event in profile.key_averages()}

    used = operators()
    assert {"mkldnn::_reorder_linear_weight", "mkldnn::_linear_pointwise"} <= used
    assert "aten::linear" not in used
    with monkeypatch.context() as patch:
        patch.setattr(torch.backends.mkldnn, "enabled", False)
        assert not any("mkldnn" in name for name in operators())
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX2")
    assert ("aten::linear" in operators()) == torch.backends.mkl.is_available()


def test_pooling_can_be_a_function_but_is_then_not_saved(tiny, texts, tmp_path, monkeypatch):
    def both(states, lengths):
        return torch.cat([mean_pool(states, lengths), max_pool(states, lengths)], dim=1)

    own, named = lib.load(tiny(), pooling=both), lib.load(tiny(), pooling=max_pool)
    assert own.dimension == 32 and named.pooling == ("max",)
    np.testing.assert_array_equal(own.encode(texts)[:, 16:], named.encode(texts))
    named.save(tmp_path / "named")
    monkeypatch.setitem(POOLINGS, "max", mean_pool)
    for encoder in (own, named):
        with pytest.raises(lib.InputError, match="built-in"):
            encoder.save(tmp_path / "own")
    assert not (tmp_path / "own").exists()
    with pytest.raises(lib.InputError, match="a row for each sentence"):
        lib.load(tiny(), pooling=lambda states, lengths: states)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_cross_encoder_equals_sentence_transformers(tiny, pairs, architecture):
    folder = tiny(architecture, AutoModelForSequenceClassification)
    a, b, _ = zip(*pairs, strict=True)
    expected = CrossEncoder(folder, device="cpu").predict(list(zip(a, b, strict=True)))
    np.testing.assert_allclose(load_cross_encoder(folder).score(a, b), expected, atol=1e-5)


def test_a_saved_cross_encoder_reads_special_tokens_as_text_everywhere(tiny, tmp_path):
    scorer = load_cross_encoder(tiny("bert", AutoModelForSequenceClassification))
    write_cross_encoder(scorer, tmp_path)
    expected = CrossEncoder(str(tmp_path), device="cpu").predict([("a [SEP] b", "[MASK]")])
    np.testing.assert_allclose(scorer.score(["a [SEP] b"], ["[MASK]"]), expected, atol=1e-5)


def test_threads_can_share_a_cross_encoder(tiny):
    cross = load_cross_encoder(tiny("bert", AutoModelForSequenceClassification)).eval()
    jobs = [(["a b", "c"], ["d", "e d c"]), (["b"], ["a a a a"])]
    expected, meet = [cross.score(*job) for job in jobs], Barrier(2, timeout=30)

    def wait_for_the_other(*_):
        meet.wait()

    cross.backbone.get_input_embeddings().register_forward_hook(wait_for_the_other)
    with ThreadPoolExecutor(2) as pool:
        for scores, alone in zip(pool.map(lambda job: cross.score(*job), jobs), expected, strict=True):
            np.testing.assert_allclose(scores, alone, atol=1e-6)


@pytest.mark.usefixtures("avx512")
def test_many_texts_keep_their_order_across_chunks(tiny, encoder, monkeypatch):
    monkeypatch.setattr(engine, "CHUNK", 70)
    monkeypatch.setattr(engine, "WORTH_PREPACKING", 1)
    rng = np.random.default_rng(0)
    many = ["".join(rng.choice(list("abcde "), rng.integers(60))) for _ in range(300)]
    expected = SentenceTransformer(tiny(), device="cpu").encode(many)
    np.testing.assert_allclose(encoder.encode(many), expected, atol=1e-5)
    assert not any("forward" in vars(layer) for layer in encoder.modules())  # prepacked weights are gone


def test_repeats_are_computed_once_and_nothing_is_padded(encoder):
    shapes = []
    encoder.backbone.get_input_embeddings().register_forward_hook(
        lambda _, ids, __: shapes.append(ids[0].shape)
    )
    encoder.encode(["ab", "abcd", "ab"])
    encoder(["ab", "abcd", "ab"])
    assert shapes == [(1, 4 + 6)] * 2


def test_empty_input_and_a_bare_text(encoder):
    assert encoder.encode([]).shape == (0, 16)
    blank = encoder.encode(["", " "])
    assert blank.shape == (2, 16) and blank.dtype == np.float32 and np.isfinite(blank).all()
    assert encoder.encode("green gate").shape == (16,)
    assert len(encoder.encode(["tea\nfor two", "", "café 🙂", "a\u2028b"])) == 4


@pytest.mark.parametrize("wrap", [lambda x: pd.Series(x, index=[7, 0, 3]), np.array, iter, tuple])
def test_any_sequence_reads_like_a_list(encoder, texts, wrap):
    np.testing.assert_array_equal(encoder.encode(wrap(texts[:3])), encoder.encode(texts[:3]))


@pytest.mark.parametrize("item", [float("nan"), None, 7, b"tea", ["a", "b"], "\ud800"])
def test_a_bad_item_is_named(encoder, item):
    with pytest.raises(lib.InputError, match="Item 1 "):
        encoder.encode(["Ferry at noon", item])


@pytest.mark.parametrize("bad", [None, pd.DataFrame({"text": ["a"]}), {"a": "b"}, {"a"}])
def test_containers_that_would_mislead_are_refused(encoder, bad):
    with pytest.raises(lib.InputError, match="sequence of texts"):
        encoder.encode(bad)


def test_truncation_warns_once_with_a_count(tiny):
    with pytest.warns(TruncationWarning, match="2 of 3") as caught:
        vectors = lib.load(tiny(), max_length=6).encode(["abcd", "abcde", "abcdefgh"])
    assert len(caught) == 1
    np.testing.assert_allclose(vectors[1:], vectors[[0, 0]], atol=1e-6)


def test_similarity_by_hand(encoder):
    np.testing.assert_allclose(
        encoder.similarity([[3, 4], [0, 0]], [[4, 3], [0, 2]]), [[0.96, 0.8], [0, 0]], atol=1e-6
    )
    with pytest.raises(lib.InputError, match="encode first"):
        encoder.similarity(["tea"], ["sea"])


@pytest.mark.parametrize("measure", ["cosine", "dot"])
def test_similarity_takes_tensors_of_any_precision(encoder, measure):
    vectors = torch.tensor([[3.0, 4], [4, 3]])
    expected = encoder.similarity(vectors.numpy(), vectors.numpy(), measure=measure)
    for given in (vectors.bfloat16(), vectors.half(), list(vectors.bfloat16()), vectors.requires_grad_()):
        np.testing.assert_allclose(encoder.similarity(given, given, measure=measure), expected)


def test_token_batches_cover_everything_within_budget():
    lengths = np.random.default_rng(0).integers(1, 120, 500).tolist()
    batches = list(token_batches(lengths, 100))
    assert sorted(i for batch in batches for i in batch) == list(range(500))
    assert all(len(batch) == 1 or len(batch) * max(lengths[i] for i in batch) <= 100 for batch in batches)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_cuda_agrees_with_the_cpu(tiny, encoder, texts):
    on_gpu, expected = lib.load(tiny(), device="cuda"), encoder.encode(texts)
    np.testing.assert_allclose(on_gpu.encode(texts), expected, atol=1e-4)
    assert encoder.similarity(on_gpu.encode(texts, mixed_precision=True), expected).diagonal().min() > 0.99


def test_prompts_can_be_given_and_are_saved(tiny, encoder, tmp_path):
    lib.load(tiny(), query_prompt="ask ", document_prompt="say ").save(tmp_path / "model")

    def sides(**prompts):
        model = lib.load(tmp_path / "model", **prompts)
        return [side.encode("tea") for side in (model.for_queries(), model.for_documents(), model)]

    np.testing.assert_allclose(sides(), encoder.encode(["ask tea", "say tea", "tea"]), atol=1e-5)
    np.testing.assert_allclose(sides(query_prompt=""), encoder.encode(["tea", "say tea", "tea"]), atol=1e-5)
    oracle = SentenceTransformer(str(tmp_path / "model"), device="cpu")
    np.testing.assert_allclose(oracle.encode_document("tea"), encoder.encode("say tea"), atol=1e-5)
