import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch

import lib
from lib.augsbert import BM25
from lib.engine import checkpoint
from lib.engine.training import Recipe, train
from lib.folders.sbert import load_cross_encoder
from lib.sbert import Regression, Triplet
from lib.sbert.pooling import POOLINGS
from sentlab.cache import code
from sentlab.cache.fingerprint import fingerprint
from sentlab.cache.offline import tiny_bert
from sentlab.cache.stages import Stages
from sentlab.evaluation.intervals import Arm


def test_the_key_changes_with_everything_that_matters(tiny):
    nudged = lib.load(tiny())
    with torch.no_grad():
        next(nudged.parameters())[5, 0] += 1e-3
    different = [
        *(
            lib.load(tiny(), **options)
            for options in ({}, {"pooling": "max"}, {"max_length": 9}, {"layers": 1})
        ),
        *(Triplet(lib.load(tiny()), margin) for margin in (1.0, 2.0)),
        *(load_cross_encoder(tiny(), seed=seed) for seed in (0, 1)),
        *(
            nudged,
            Recipe(),
            Recipe(seed=1),
            ["ab", "c"],
            ["a", "bc"],
            1,
            "1",
            lambda x: x + 1,
            lambda x: x + 2,
        ),
        *(pd.DataFrame({"a": order}) for order in (["x", "y"], ["y", "x"])),
        *(pd.DataFrame({"de": ["x"], "en": ["y"]})[order] for order in (["de", "en"], ["en", "de"])),
    ]
    assert len(set(map(fingerprint, different))) == len(different)
    assert fingerprint(lib.load(tiny())) == fingerprint(different[0])


NOTEBOOK = """
import functools, torch
from lib.sbert import pooling
WEIGHT = 1.0
def helper(x):
    return x + 1
@functools.cache
def offset():
    return 5
class Mixer:
    shift = 7
    def mix(self, x, power=2):
        return x**power + self.shift
def mine(states, lengths):
    return Mixer().mix(helper(pooling.mean_pool(states, lengths))) * WEIGHT - offset()
pooling.POOLINGS["mine"] = mine
"""


@pytest.mark.parametrize(
    "edit",
    [
        ("mean_pool", "max_pool"),
        ("WEIGHT = 1.0", "WEIGHT = 2.0"),
        ("x + 1", "x + 2"),
        ("return 5", "return 6"),
        ("shift = 7", "shift = 8"),
        ("power=2", "power=3"),
    ],
)
def test_an_edit_in_a_notebook_gives_what_an_empty_cache_gives(tiny, monkeypatch, edit):
    monkeypatch.setitem(POOLINGS, "mine", None)

    def vectors(source):
        exec(source, {"__name__": "__main__"})
        encoder = lib.load(tiny(), pooling="mine")
        return Stages().array(encoder.encode, ["tea"]), encoder.encode(["tea"])

    (before, _), (after, fresh) = vectors(NOTEBOOK), vectors(NOTEBOOK.replace(*edit))
    assert np.array_equal(after, fresh) and not np.array_equal(after, before)
    vectors(NOTEBOOK.replace("def helper(x):", '\n# why\ndef helper(x):\n    """What."""'))
    assert len(list(Stages().folder.glob("*.npz"))) == 2


def test_the_key_follows_code_reached_through_a_package_or_a_late_import(monkeypatch):
    def through_the_package():
        return lib.sbert.Regression

    def late():
        from lib.sbert import objectives

        return objectives

    before = [fingerprint(function) for function in (through_the_package, late)]
    monkeypatch.setattr("lib.sbert.objectives.labels_of", lambda batch, device: 0)
    assert not {*before} & {fingerprint(function) for function in (through_the_package, late)}


def test_the_key_is_the_same_without_the_optional_packages(monkeypatch):
    before = fingerprint(lib.load)
    for name in ("onnx", "onnxruntime", "faiss"):
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.setattr(code, "owner", code.owner.__wrapped__)  # which has cached that they are installed
    assert fingerprint(lib.load) == before


def test_a_hook_is_part_of_the_key(encoder):
    before = fingerprint(encoder)
    encoder.backbone.embeddings.register_forward_hook(lambda module, inputs, output: 2 * output)
    assert fingerprint(encoder) != before


@pytest.mark.slow
def test_the_key_is_the_same_in_another_process_and_after_use(tiny, pairs):
    script = (
        "import sys, lib; from lib.engine.training import train; from lib.sbert import Regression;"
        "from sentlab.cache.fingerprint import fingerprint; from lib.augsbert import BM25;"
        "from sentlab.evaluation.intervals import Arm;"
        "print(fingerprint(train, BM25, Arm, Regression(lib.load(sys.argv[1])), {'a', 'b', 'c'}))"
    )
    theirs = subprocess.run([sys.executable, "-c", script, tiny()], capture_output=True, text=True).stdout
    train(Regression(lib.load(tiny())), pairs, Recipe(steps=1))
    (encoder := lib.load(tiny())).encode(["tea"])
    assert fingerprint(train, BM25, Arm, Regression(encoder), {"c", "b", "a"}) == theirs.strip()


def test_when_in_doubt_it_computes_again():
    numbers = (n for n in range(9))
    with pytest.warns(UserWarning, match="depends on a generator"):
        assert [int(Stages().array(lambda: next(numbers))) for _ in range(2)] == [0, 1]


def zero_the_tail(file):
    content = file.read_bytes()
    file.write_bytes(content[:-200].ljust(len(content), b"\0"))


DAMAGES = pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(file.read_bytes()[:300]),
        zero_the_tail,
    ],
    ids=["empty", "cut", "zeros"],
)


@DAMAGES
def test_a_damaged_array_on_disk_is_rebuilt(damage):
    Stages().park(np.arange(500.0))
    damage(*Stages().folder.glob("*.npy"))
    assert Stages().park(np.arange(500.0)).tolist() == list(range(500))


@DAMAGES
def test_a_damaged_stand_in_is_rebuilt(damage):
    whole = (weights := tiny_bert() / "model.safetensors").read_bytes()
    damage(weights)
    assert (tiny_bert() / "model.safetensors").read_bytes() == whole


def fresh_noise(size):
    return np.random.default_rng().random(size)


@DAMAGES
def test_an_array_is_computed_once_and_a_damaged_file_is_rebuilt(damage):
    first = Stages().array(fresh_noise, 3)
    assert np.array_equal(Stages().array(fresh_noise, 3), first)
    (file,) = Stages().folder.glob("*.npz")
    damage(file)
    assert not np.array_equal(Stages().array(fresh_noise, 3), first)


@DAMAGES
def test_training_is_reused_and_a_damaged_file_is_rebuilt(tiny, pairs, damage):
    def run():
        stages, encoder = Stages(), lib.load(tiny())
        history = stages.train(Regression(encoder), pairs, Recipe(steps=30, learning_rate=1e-3))
        return stages, history, encoder.encode("tea").tolist()

    (cold, history, vector), (_, cached, same) = run(), run()
    assert (cached, same) == (history, vector)
    (file,) = cold.folder.glob("*.safetensors")
    damage(file)
    _, rebuilt, same = run()
    assert same == vector and rebuilt.seconds != history.seconds


def test_a_cached_stage_counts_once_towards_the_cold_time():
    Stages().array(fresh_noise, 3)
    stages = Stages()
    (file,) = stages.folder.glob("*.npz")
    np.savez(file, value=[1], seconds=1e6, memory=1e6)
    stages.array(fresh_noise, 3)
    stages.array(fresh_noise, 3)
    assert stages.saved_seconds == pytest.approx(1e6, rel=1e-3) and stages.peak_memory_mb == 1e6


def test_cached_training_counts_as_long_as_it_took(tiny, pairs):
    history = Stages().train(objective := Regression(lib.load(tiny())), pairs, Recipe(steps=3))
    history.seconds = 1e6
    with objective.learning(pairs):
        checkpoint.save(*Stages().folder.glob("*.safetensors"), history, objective, None, {})
    (warm := Stages()).train(Regression(lib.load(tiny())), pairs, Recipe(steps=3))
    assert warm.saved_seconds == pytest.approx(1e6, rel=1e-3)


def test_a_package_is_keyed_by_the_modules_taken_from_it_not_by_those_that_are_loaded(tmp_path, monkeypatch):
    (package := tmp_path / "kit").mkdir()
    for name in ("__init__", "used", "other"):
        (package / f"{name}.py").write_text("SIZE = 1")
    monkeypatch.syspath_prepend(tmp_path)

    def size():
        from kit import used

        return used.SIZE

    first = fingerprint(size)
    __import__("kit.other")
    assert fingerprint(size) == first
    monkeypatch.setattr("kit.used.SIZE", 2)
    assert fingerprint(size) != first
