import json
import os
import shutil
import warnings
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling, Transformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import lib
from lib.engine.manifest import save_folder
from lib.engine.neighbours import top_k
from lib.folders import pretrained
from sentlab.cli.main import main

pytestmark = pytest.mark.filterwarnings("ignore::lib.engine.text.TruncationWarning")
GENERAL, READING = "config_sentence_transformers.json", "sentence_bert_config.json"


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def edit_words(folder, change):
    weights, name = load_file(folder / "model.safetensors"), "embeddings.word_embeddings.weight"
    save_file(weights | {name: change(weights[name])}, folder / "edited")
    (folder / "edited").replace(folder / "model.safetensors")


@pytest.fixture
def saved(encoder, tmp_path):
    encoder.save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("architecture", ["bert", "roberta", "mpnet"])
def test_a_saved_folder_gives_the_same_vectors_everywhere(tiny, texts, tmp_path, architecture):
    ours = lib.load(tiny(architecture), pooling="max", layers=1, max_length=12)
    ours.save(tmp_path / "model")
    texts = [*texts, "a [SEP] b", "[MASK]"]
    for opened in (SentenceTransformer(str(tmp_path / "model"), device="cpu"), lib.load(tmp_path / "model")):
        np.testing.assert_allclose(opened.encode(texts), ours.encode(texts), atol=1e-5)
    assert json.loads((tmp_path / "model/1_Pooling/config.json").read_text())["pooling_mode_max_tokens"]
    assert json.loads((tmp_path / "model/sentlab.json").read_text())["format"] == 1


def test_the_new_form_with_dense_normalize_and_a_prompt_round_trips(tiny, texts, tmp_path):
    modules = [
        Transformer(tiny(), max_seq_length=20),
        Pooling(16, ("mean", "cls")),
        Dense(32, 5),
        Normalize(),
    ]
    oracle = SentenceTransformer(
        modules=modules, prompts={"q": "ask "}, default_prompt_name="q", device="cpu"
    )
    oracle.save(str(tmp_path / "new"), create_model_card=False)
    ours = lib.load(tmp_path / "new")
    ours.save(tmp_path / "old")
    for opened in (
        ours,
        lib.load(tmp_path / "old"),
        SentenceTransformer(str(tmp_path / "old"), device="cpu"),
    ):
        np.testing.assert_allclose(opened.encode(texts), oracle.encode(texts), atol=1e-5)


def test_the_old_forms_lower_casing_and_joined_poolings(saved, texts):
    edit(saved / "sentence_bert_config.json", do_lower_case=True)
    edit(saved / "1_Pooling/config.json", pooling_mode_cls_token=True, pooling_mode_max_tokens=True)
    expected = SentenceTransformer(str(saved), device="cpu").encode(texts)
    np.testing.assert_allclose(lib.load(saved).encode(texts), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "modules.json").unlink(), "modules.json is missing"),
        (lambda f: (f / "tokenizer.json").unlink(), "tokenizer"),
        (lambda f: (f / "sentence_bert_config.json").unlink(), "sentence_bert_config.json"),
        (lambda f: shutil.rmtree(f / "1_Pooling"), "1_Pooling"),
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "Pickled"),
        (lambda f: (f / "model.safetensors").write_bytes(b""), "can't be opened"),
        (lambda f: edit(f / "config.json", num_hidden_layers=3), "incomplete"),
        (lambda f: edit(f / "sentlab.json", format=2), "newer sentlab"),
        (lambda f: edit(f / "1_Pooling/config.json", pooling_mode="lasttoken"), "lasttoken"),
        (
            lambda f: (f / "modules.json").write_text('[{"type": "mine.Transformer", "path": ""}]'),
            "mine.Transformer",
        ),
        (lambda f: (f / "modules.json").write_text("[{}]"), "malformed"),
        (lambda f: (f / "tokenizer_config.json").unlink(), "tokenizer_config.json is missing"),
        (lambda f: (f / GENERAL).unlink(), f"{GENERAL} is missing"),
        (lambda f: edit(f / GENERAL, similarity_fn_name="maxsim"), "maxsim"),
        (lambda f: edit(f / GENERAL, default_prompt_name="ask"), "'ask' is not among"),
        (lambda f: edit(f / READING, query_length=8), "query_length"),
        (lambda f: edit(f / READING, tokenizer_args={"do_lower_case": True}), "do_lower_case"),
        (lambda f: edit(f / READING, config_args={"num_hidden_layers": 1}), "num_hidden_layers"),
        (lambda f: edit(f / READING, processing_kwargs={"text": {"truncation": False}}), "truncation"),
        (lambda f: edit(f / READING, max_seq_length="long"), "whole number"),
        (lambda f: edit_words(f, lambda words: words.index_fill(0, torch.tensor(9), torch.nan)), "NaN"),
        (
            lambda f: (edit_words(f, lambda words: words[:50]), edit(f / "config.json", vocab_size=50)),
            "pieces",
        ),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(saved, damage, message):
    damage(saved)
    with pytest.raises(lib.InputError, match=message):
        lib.load(saved)


@pytest.mark.parametrize(
    "option", [{"layers": 3}, {"max_length": 999}, {"pooling": "sum"}, {"device": "abacus"}]
)
def test_bad_options_are_named(tiny, option):
    with pytest.raises(lib.InputError, match=next(iter(option))):
        lib.load(tiny(), **option)


def test_saving_again_keeps_the_users_files(tiny, saved):
    (saved / "notes.txt").write_text("mine")
    lib.load(tiny(), pooling="cls").save(saved)
    assert lib.load(saved).pooling == ("cls",)
    assert (saved / "notes.txt").read_text() == "mine"


def test_saving_again_leaves_no_empty_folder_of_the_earlier_save(encoder, tmp_path):
    for name in ("earlier", "later"):
        save_folder(tmp_path / "result", lambda root, name=name: encoder.save(root / name))
    assert sorted(path.name for path in (tmp_path / "result").iterdir()) == ["later", "sentlab.json"]


def test_saving_never_replaces_someone_elses_folder(encoder, tmp_path):
    (tmp_path / "config.json").write_text("mine")
    with pytest.raises(lib.InputError, match="did not save"):
        encoder.save(tmp_path)
    assert (tmp_path / "config.json").read_text() == "mine"


def test_a_failed_save_leaves_the_old_model(tiny, saved, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("lib.sbert.saving.write_json", full_disk)
    with pytest.raises(lib.InputError, match="No space"):
        lib.load(tiny(), layers=1).save(saved)
    assert lib.load(saved).backbone.config.num_hidden_layers == 2
    assert not list(saved.parent.glob(".model*"))


@pytest.mark.parametrize("measure", ["cosine", "dot", "euclidean", "manhattan"])
def test_prompts_and_similarity_are_kept_and_applied(tiny, tmp_path, capsys, measure):
    prompts = {"query": "query: ", "passage": "passage: ", "other": "x "}
    oracle = SentenceTransformer(
        tiny(), prompts=prompts, default_prompt_name="other", similarity_fn_name=measure, device="cpu"
    )
    oracle.save(str(tmp_path / "theirs"), create_model_card=False)
    lib.load(tmp_path / "theirs").save(folder := tmp_path / "ours")
    again, ours = SentenceTransformer(str(folder), device="cpu"), lib.load(folder)
    assert (again.prompts, again.default_prompt_name) == (oracle.prompts, "other")
    assert again.similarity_fn_name == measure

    texts = ["green gate", "old oak tree", "tea"]
    queries, passages = (oracle.encode(texts, prompt_name=name) for name in ("query", "passage"))
    expected = oracle.similarity(queries, passages).numpy()
    np.testing.assert_allclose(ours.similarity(queries, passages), expected, atol=1e-4)
    np.testing.assert_allclose(ours.score(texts, texts), expected.diagonal(), atol=1e-4)
    np.testing.assert_allclose(ours.encode(texts), oracle.encode(texts), atol=1e-5)

    (corpus := tmp_path / "texts.txt").write_text("\n".join(texts))
    assert main(["search", str(folder), str(corpus), texts[0]]) == 0
    hits = [line.split("\t") for line in capsys.readouterr().out.splitlines()[1:]]
    assert [int(hit[2]) - 1 for hit in hits] == np.argsort(-expected[0]).tolist()
    assert [float(hit[1]) for hit in hits] == pytest.approx(np.sort(expected[0])[::-1], abs=2e-4)
    assert main(["encode", str(folder), str(corpus), "-o", str(tmp_path / "v.npy"), "--role", "query"]) == 0
    np.testing.assert_allclose(np.load(tmp_path / "v.npy"), queries, atol=1e-5)


def test_a_prompt_that_pooling_leaves_out_is_kept_but_never_applied(saved, tmp_path):
    edit(saved / GENERAL, prompts={"query": "ask "})
    edit(saved / "1_Pooling/config.json", include_prompt=False)
    lib.load(saved).save(tmp_path / "again")
    with pytest.raises(lib.InputError, match="leaves out its prompts"):
        lib.load(tmp_path / "again").for_queries()


def test_a_special_token_stays_special_in_the_models_own_prompt(tiny, texts, tmp_path):
    lib.load(tiny(), query_prompt="ask [SEP] me ", max_length=12).save(tmp_path / "model")
    ours, oracle = lib.load(tmp_path / "model"), SentenceTransformer(str(tmp_path / "model"), device="cpu")
    np.testing.assert_allclose(ours.for_queries().encode(texts), oracle.encode_query(texts), atol=1e-5)
    expected = oracle.similarity_pairwise(oracle.encode_query(texts), oracle.encode_document(texts))
    np.testing.assert_allclose(ours.score(texts, texts), expected, atol=1e-5)
    reader = ours.for_queries().reader
    (tokens,), _ = reader(["[SEP]"])
    assert tokens.ids.count(reader.tokenizer.sep_token_id) == 2  # the prompt's, and the last
    assert reader.truncated(["tea", "a long wet road"]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("name", "card", "prompted"),
    [
        ("models--intfloat--e5-small-v2/snapshots/0a1b", "", True),
        ("multilingual-e5-base", "", True),
        ("copy", 'Each text should start with "query: " or "passage: ".', True),
        ("run-1e5-base", 'print("Query:", query)', False),
    ],
)
def test_prompts_that_are_only_in_the_card_are_named(tiny, tmp_path, name, card, prompted):
    folder = shutil.copytree(tiny(), tmp_path / name)
    (folder / "README.md").write_text(card)
    with warnings.catch_warnings(record=True, action="always") as caught:
        lib.load(folder)
        lib.load(folder, query_prompt="")
    assert sum('--query-prompt "query: "' in str(warning.message) for warning in caught) == prompted


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes")
@pytest.mark.parametrize("kind", ["bert", "laser", "funnel"])
def test_every_kind_is_saved_with_its_prompts_and_the_mode_that_the_umask_gives(tmp_path, kind):
    encoder = lib.load(Path(__file__).parent / "released/models" / kind, query_prompt="ask ")
    before = os.umask(0o027)
    try:
        encoder.save(tmp_path / "model")
    finally:
        os.umask(before)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.rglob("*.*")} == {0o640}
    assert lib.load(tmp_path / "model").search_prompts() == encoder.search_prompts()


def test_tokens_added_to_the_tokenizer_alone(saved):
    tokenizer = AutoTokenizer.from_pretrained(saved)
    tokenizer.add_tokens(["[NEW]"], special_tokens=True)  # no text can become this one
    tokenizer.save_pretrained(saved)
    assert np.isfinite(lib.load(saved).encode("a [NEW] tea")).all()
    tokenizer.add_tokens(["oolong"])
    tokenizer.save_pretrained(saved)
    with pytest.raises(lib.InputError, match="111 pieces, but its model has embeddings for only 109"):
        lib.load(saved)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        (
            READING,
            {"max_seq_length": 30, "processing_kwargs": {"text": {"max_length": 7, "truncation": True}}},
        ),
        (READING, {"processing_kwargs": {"text": {"max_length": 30}, "common": {"max_length": 7}}}),
        (READING, {"max_seq_length": 30, "tokenizer_args": {"model_max_length": 7}}),
        (READING, {"processor_kwargs": {"model_max_length": 7}}),
        ("sentence_distilbert_config.json", {"max_seq_length": 7, "do_lower_case": True}),
    ],
)
def test_a_length_is_honoured_wherever_it_is_set(saved, texts, name, settings):
    for file in ("sentlab.json", READING):
        (saved / file).unlink()
    (saved / name).write_text(json.dumps(settings))
    ours, expected = lib.load(saved), SentenceTransformer(str(saved), device="cpu").encode(texts)
    np.testing.assert_allclose(ours.encode(texts), expected, atol=1e-5)
    assert ours.reader.max_length == 7


@pytest.mark.parametrize(
    ("last", "pooling", "message"),
    [
        (Dense(16, 5, module_input_name="token_embeddings"), None, "Dense module on token_embeddings"),
        (Normalize(module_input_name="token_embeddings"), None, "Normalize module on token_embeddings"),
        (Dense(32, 5), "mean", "takes 32 numbers, but .* gives 16"),
    ],
)
def test_parts_that_do_not_fit_are_refused(tiny, tmp_path, last, pooling, message):
    modules = [Transformer(tiny()), Pooling(16, ("mean", "cls")), last]
    SentenceTransformer(modules=modules, device="cpu").save(str(tmp_path), create_model_card=False)
    with pytest.raises(lib.InputError, match=message):
        lib.load(tmp_path, pooling=pooling)


def test_parts_of_ones_own_are_not_saved(tiny, encoder, tmp_path):
    encoder.head.append(torch.nn.Tanh())
    for own in (encoder, lib.load(tiny(), pooling=lambda states, lengths: states[: len(lengths)])):
        with pytest.raises(lib.InputError, match="be saved"):
            own.save(tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_cross_encoder_is_named_as_one(tiny):
    with pytest.warns(UserWarning, match="cross-encoder"):
        lib.load(tiny(kind=AutoModelForSequenceClassification))


def test_nan_is_never_a_vector_or_a_hit(encoder):
    encoder.backbone.embeddings.LayerNorm.bias.data[0] = torch.nan
    with pytest.raises(lib.InputError, match="'tea' is NaN"):
        encoder.encode(["tea"])
    with pytest.raises(lib.InputError, match="Vector 2 is NaN"):
        top_k([[1, 0]], [[1, 0], [0, 1], [np.nan, 0]], block=2)


def test_a_result_folder_opens_as_its_model(encoder, tmp_path):
    save_folder(tmp_path / "result", lambda root: encoder.save(root / "model"), kind="improve")
    np.testing.assert_allclose(lib.load(tmp_path / "result").encode("tea"), encoder.encode("tea"), atol=1e-6)


@pytest.mark.parametrize("cached", [[], ["vocab.txt"]])
def test_a_mirror_with_no_tree_of_files_still_gives_a_whole_model(cached, tmp_path, monkeypatch):
    fetched = []

    def snapshot(repository, local_files_only=False, **patterns):
        if local_files_only or cached:
            return tmp_path
        missing = HfHubHTTPError("no tree", response=Mock(status_code=404, headers={}))
        raise LocalEntryNotFoundError("no snapshot") from missing

    names = ["config.json", "model.safetensors", "pytorch_model.bin", "onnx/config.json", "vocab.txt"]
    monkeypatch.setattr(pretrained, "snapshot_download", snapshot)
    monkeypatch.setattr(pretrained, "model_info", lambda _: Mock(siblings=[Mock(rfilename=x) for x in names]))
    monkeypatch.setattr(pretrained, "hf_hub_download", lambda _, name: fetched.append(name))
    assert pretrained.locate("someone/model") == tmp_path
    assert fetched == ["model.safetensors", "vocab.txt", "config.json"]
