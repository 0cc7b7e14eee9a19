"""What people stored with a release opens whole. The fixtures were written by that release's code."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lib
from sentlab.cli.main import main, make_parser
from sentlab.core import record
from sentlab.data.source import Data
from sentlab.runner import stored
from sentlab.runner.fetch import Folder
from sentlab.trials import evidence

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests" / "released"
EXPECTED = json.loads((RELEASED / "expected.json").read_bytes())
RECORD = RELEASED / "01_sbert_embeddings.json"


def python(*arguments, cwd):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"}
    return subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, encoding="utf-8"
    )


def test_star_imports_and_read_pairs_work_in_a_fresh_process(tmp_path):
    (tmp_path / "pairs.csv").write_text("a,b,score\nred kite,tax form,0\nold oak,oak tree,4\ntea,sea,1\n")
    script = """
import lib
from lib import *
assert read_pairs is lib.read_pairs
print(*lib.read_pairs("pairs.csv", scale="0-4").label)
"""
    done = python("-c", script, cwd=tmp_path)
    assert done.stdout.split() == ["0.0", "1.0", "0.25"], done.stderr


def test_old_command_lines_parse():
    lines = [line.split() for line in (RELEASED / "commands.txt").read_text().splitlines()]
    assert [make_parser().parse_args(words).command for words in lines] == [words[0] for words in lines]


@pytest.mark.filterwarnings("ignore:.*truncated")  # one text is longer than the folder's limit
@pytest.mark.parametrize("kind", ["bert", "laser", "funnel"])
def test_old_model_folders_give_the_same_vectors_and_can_be_saved_again(kind, tmp_path):
    opened = lib.load(RELEASED / "models" / kind)
    opened.save(tmp_path / "again")
    for model in (opened, lib.load(tmp_path / "again")):
        np.testing.assert_allclose(model.encode(EXPECTED["texts"]), EXPECTED[kind], atol=2e-5)


def holds(now, old):
    """Fields may be added, at any depth, but none lost or changed."""
    if isinstance(old, dict):
        return all(name in now and holds(now[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(now) == len(old) and all(map(holds, now, old))
    return now == old


def test_an_old_record_opens_whole_and_is_reported(tmp_path):
    written = json.loads(RECORD.read_bytes())
    assert len(written["claims"]) == 3 and holds(record.read(RECORD), written)
    (folder := tmp_path / "papermill_runs" / "laptop").mkdir(parents=True)
    shutil.copy(RECORD, folder)
    assert main(["report", str(tmp_path), "--out", str(tmp_path / "site")]) == 0
    page = (tmp_path / "site" / "index.html").read_text(encoding="utf-8")
    assert all(claim["scale"] in page for claim in written["claims"])


def test_an_old_data_folder_gives_the_same_pairs_and_fingerprint():
    data = Data(str(RELEASED / "data"))
    assert data.pairs("sts12", "test").to_numpy().tolist() == EXPECTED["pairs"]
    assert data.kind == "folder" and holds(data.used, EXPECTED["used"])


def test_fetch_still_checks_an_old_data_folder_against_its_manifest(tmp_path):
    root, item, fetched = (
        shutil.copytree(RELEASED / "data", tmp_path / "data"),
        "sts12/default/test.parquet",
        [],
    )
    assert Folder(root, sample=False).get(item, fetched.append) and fetched == []
    (root / item).write_bytes(b"damaged")
    Folder(root, sample=False).get(item, fetched.append)
    assert fetched == [root / item]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A notebook, its data, and its run: a record in format 2 with evidence in format 1."""
    monkeypatch.chdir(shutil.copytree(RELEASED / "lab", tmp_path / "lab"))
    shutil.copytree(RELEASED / "models" / "bert", "model")
    monkeypatch.setenv("SENTLAB_REFERENCE", str(tmp_path / "lab/papermill_runs/laptop"))
    return Path("papermill_runs/laptop")


def test_old_evidence_opens_whole_and_is_exported(lab):
    written = json.loads((lab / "mine.json").read_bytes())
    assert holds(stored.records(lab)["mine"], written)
    assert main(["export", str(lab), "-o", "out"]) == 0
    scores = pd.read_csv("out/scores.csv")["score"]
    assert len(scores) == 2 and scores.mean() == pytest.approx(written["metrics"]["test/fast"], abs=1e-4)


def test_old_evidence_gets_the_true_names_of_its_metrics():
    def metrics(pattern):
        files = (ROOT / "papermill_runs/laptop/evidence").glob(pattern)
        return {about["metric"] for about in evidence.read(min(files)).facts["sets"].values()}

    assert metrics("06*/tatoeba-rivals/*.parquet") == {"error"}
    assert metrics("06*/xnli/*.parquet") == {"accuracy"}
    assert metrics("08*/heads/squad*.parquet") == {"exact match", "answer F1"}
    assert metrics("09*/answers/*.parquet") == {"MRR"}


@pytest.mark.slow
def test_old_evidence_replays_and_is_carried_to_a_design_without_training(lab, capsys):
    before = {path: path.read_bytes() for path in lab.rglob("*.parquet")}
    assert main(["run", "mine.ipynb"]) == 0
    assert "earlier release" in record.read(Path("papermill_runs/reference/mine.json"))["data"]["notes"][1]
    assert main(["check", "--accept", "upgraded", "--data", "data"]) == 0
    assert "| accepted |" in capsys.readouterr().out and len(list(lab.rglob("fast-*.json"))) == 1
    assert {path: path.read_bytes() for path in before} == before
