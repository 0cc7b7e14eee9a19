import json
import shutil

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling, Transformer

import lib
from lib.folders import writers

pytestmark = pytest.mark.filterwarnings("ignore::lib.engine.text.TruncationWarning")


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture
def saved(encoder, tmp_path):
    encoder.save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("architecture", ["bert", "roberta", "mpnet"])
def test_a_saved_folder_gives_the_same_vectors_everywhere(tiny, texts, tmp_path, architecture):
    ours = lib.load(tiny(architecture), pooling="max", layers=1, max_length=12)
    ours.save(tmp_path / "model")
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


def test_saving_never_replaces_someone_elses_folder(encoder, tmp_path):
    (tmp_path / "config.json").write_text("mine")
    with pytest.raises(lib.InputError, match="did not save"):
        encoder.save(tmp_path)
    assert (tmp_path / "config.json").read_text() == "mine"


def test_a_failed_save_leaves_the_old_model(tiny, saved, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(writers, "write_json", full_disk)
    with pytest.raises(lib.InputError, match="No space"):
        lib.load(tiny(), layers=1).save(saved)
    assert lib.load(saved).backbone.config.num_hidden_layers == 2
    assert not list(saved.parent.glob(".model*"))
