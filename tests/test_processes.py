"""Two CPU processes on loopback. Starting one is slow, so each test asks much of one start."""

import json
import os
import socket
import subprocess
import sys

import nbformat
import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from sentlab.cli.main import main
from sentlab.runner.helpers import loopback

# Five pairs an update, so the shares differ in pairs and in tokens; the last of an epoch has only one.
# LASER's examples are batches of unequal numbers of tokens, read from memory-mapped files.
TRAINING = """
import json, os, pathlib, signal, torch, lib
from dataclasses import replace
from safetensors.torch import save_file
from lib import launch
from sentlab.studies.laser import lab as laser_lab
from sentlab.data import parallel
from sentlab.data.source import Data
from sentlab.cache.stages import Stages
from lib.engine.training import Recipe
from lib.engine.training import train
from lib.sbert import Regression

folder = pathlib.Path(name).absolute()
folder.mkdir(exist_ok=True)
(folder / f"written by {launch.rank()}").touch()

class Mortal(Regression):
    calls = 0
    def forward(self, pairs):
        self.calls += 1
        if launch.rank() == 1 and self.calls == dies:
            os.kill(os.getpid(), signal.SIGTERM)
        return super().forward(pairs)

def fit(kind, objective, examples, recipe):
    for module in objective.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    recipe = replace(recipe, mixed_precision=False)
    history = train(objective, examples, recipe, checkpoint=folder / kind, checkpoint_seconds=0)
    return history.losses

pairs, mortal = json.loads(pathlib.Path("pairs.json").read_text()), Mortal(lib.load(model))
losses = fit("sbert", mortal, pairs, Recipe(epochs=2, batch_size=5, learning_rate=1e-3))
corpus = parallel.prepare({"es": parallel.published(Data("sample"), "es").head(200)}, [])
sizes = dict(merges=50, embedding=8, hidden=8, layers=1, decoder_hidden=8, batch_tokens=99)
design = laser_lab.Hyperparameters(["es"], **sizes)
objective, schedule = laser_lab.build(design, corpus.train, Stages())
losses += fit("laser", objective, schedule, Recipe(steps=4, batch_size=3, accumulate=3, learning_rate=1e-3))
(folder / "facts.json").write_text(json.dumps({"losses": losses, "calls": mortal.calls}))
"""


@pytest.mark.slow
def test_two_processes_give_ones_weights_and_continue_after_a_kill(tiny, pairs, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.json").write_text(json.dumps(pairs))
    exec(TRAINING, {"__name__": __name__, "name": "one", "model": tiny(), "dies": 0})
    first = nbformat.v4.new_code_cell(f"name, model = 'two', {tiny()!r}")
    parameters = nbformat.v4.new_code_cell("dies: int = 0", metadata={"tags": ["parameters"]})
    cells = [parameters, first, nbformat.v4.new_code_cell(TRAINING)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "mine.ipynb")

    command = ["run", "mine.ipynb", "--processes", "2"]
    assert main([*command, "-p", "dies", "4"]) == 1
    assert "Another process has ended" in capfd.readouterr().err
    assert main(command) == 0

    one, two = (json.loads((tmp_path / name / "facts.json").read_text()) for name in ("one", "two"))
    assert (one["calls"], two["calls"]) == (10, 10 - 3)
    assert two["losses"] == pytest.approx(one["losses"], abs=1e-5)
    assert [path.name for path in tmp_path.glob("two/written*")] == ["written by 0"]
    for kind in ("sbert", "laser"):
        torch.testing.assert_close(load_file(f"two/{kind}"), load_file(f"one/{kind}"), atol=2e-5, rtol=0)


@pytest.mark.slow
def test_encode_under_torchrun_keeps_the_order(tiny, encoder, texts, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(texts[:7]), encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [f"--master-port={port}", "-m", "sentlab", "encode", tiny(), "texts.txt", "-o", "v.npy"]
    result = subprocess.run(
        [sys.executable, *launcher, *command], cwd=tmp_path, env=os.environ | loopback(), capture_output=True
    )
    assert result.returncode == 0 and result.stderr.count(b"Wrote 7 vectors") == 1, result.stderr.decode()
    assert np.load(tmp_path / "v.npy") == pytest.approx(encoder.encode(texts[:7]), abs=1e-5)


def test_a_launcher_takes_one_notebook(monkeypatch, capsys):
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert main(["run", "01", "02"]) == 2 and "name one notebook" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "bound"), [("encode", "64"), ("search", "64"), ("mine", "64"), ("run", None)]
)
def test_a_helper_bounds_its_kernel_cache_before_it_joins(monkeypatch, command, bound):
    monkeypatch.setattr(os, "environ", {"WORLD_SIZE": "2", "RANK": "1"})
    monkeypatch.setattr("lib.engine.processes.join", sys.exit)  # a helper never returns from it
    with pytest.raises(SystemExit) as ended:
        main([command])
    assert ended.value.code is None  # not the parser's exit
    assert os.environ.get("ONEDNN_PRIMITIVE_CACHE_CAPACITY") == os.environ.get("LRU_CACHE_CAPACITY") == bound
