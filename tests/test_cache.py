import numpy as np
import pandas as pd
import pytest
import torch

import lib
from lib.engine.training import Recipe
from lib.folders.sbert import load_cross_encoder
from lib.sbert import Regression, Triplet
from sentlab.trials import fingerprint as fingerprints
from sentlab.trials.cache import Stages
from sentlab.trials.fingerprint import fingerprint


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


def test_the_key_follows_imported_code_but_not_its_comments(tmp_path, monkeypatch):
    def key(engine_source):
        for name, source in (
            ("sbert/objectives", "from lib.engine.model import X"),
            ("engine/model", engine_source),
        ):
            (tmp_path / "lib" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / f"lib/{name}.py").write_text(source)
        return fingerprint(Regression)

    monkeypatch.setattr(fingerprints, "ROOT", tmp_path)
    monkeypatch.setattr(fingerprints, "_source", fingerprints._source.__wrapped__)
    assert key("X = 1") == key('"""Doc."""\nX = 1  # why') != key("X = 2")


def fresh_noise(size):
    return np.random.default_rng().random(size)


@pytest.mark.parametrize("kept", [0, 0.5])
def test_an_array_is_computed_once_and_a_damaged_file_is_rebuilt(kept):
    first = Stages().array(fresh_noise, 3)
    assert np.array_equal(Stages().array(fresh_noise, 3), first)
    (file,) = Stages().folder.iterdir()
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    assert not np.array_equal(Stages().array(fresh_noise, 3), first)


@pytest.mark.parametrize("kept", [0, 0.5])
def test_training_is_reused_and_its_cost_still_counts(tiny, pairs, kept):
    def run():
        stages, encoder = Stages(), lib.load(tiny())
        history = stages.train(Regression(encoder), pairs, Recipe(steps=30, learning_rate=1e-3))
        return stages, history, encoder.encode("tea").tolist()

    (cold, history, vector), (warm, cached, same) = run(), run()
    assert (cached, same) == (history, vector)
    assert cold.saved_seconds == 0 and warm.saved_seconds <= history.seconds
    (file,) = cold.folder.glob("*.safetensors")
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    _, rebuilt, same = run()
    assert same == vector and rebuilt.seconds != history.seconds


def test_a_cached_stage_counts_once_towards_the_cold_time():
    Stages().array(fresh_noise, 3)
    stages = Stages()
    (file,) = stages.folder.iterdir()
    np.savez(file, value=[1], seconds=1e6, memory=1e6)
    stages.array(fresh_noise, 3)
    stages.array(fresh_noise, 3)
    assert stages.saved_seconds == pytest.approx(1e6, rel=1e-3) and stages.peak_memory_mb == 1e6
