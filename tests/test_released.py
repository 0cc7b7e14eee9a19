"""What people wrote or saved with commit 60d9986 keeps working. released/make.py made the fixtures."""

import inspect
import json
import os
import shutil
import subprocess
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import lib
from sentlab.cli.main import main, make_parser
from sentlab.data.source import Data
from sentlab.runner import record
from sentlab.runner.fetch import Folder

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests" / "released"
EXPECTED = json.loads((RELEASED / "expected.json").read_bytes())
NAMES = {
    module: names for module, *names in map(str.split, (RELEASED / "names.txt").read_text().splitlines())
}
NOTEBOOKS = sorted((RELEASED / "notebooks").glob("*.ipynb"))
RECORD = RELEASED / "01_sbert_embeddings.json"


def python(*arguments, cwd):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"}
    return subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, encoding="utf-8"
    )


def refusal(function, old):
    """Why a call that suited the `old` parameters, such as "a,b=,*,c=", would now fail or mean another."""
    now, words = inspect.signature(function), [word for word in old.split(",") if word not in ("", "/")]
    named = [word for word in words if word[0] != "*"]
    star = next((place for place, word in enumerate(words) if word[0] == "*"), len(words))
    in_order = [word.rstrip("=") for word in words[:star]]
    positional = [p.name for p in now.parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD]
    if positional[:star] != in_order:
        return f"it now begins with {positional}"
    kinds = {p.kind for p in now.parameters.values()}
    for word in set(words) - set(named) - {"*"}:
        if (
            inspect.Parameter.VAR_KEYWORD if word[1] == "*" else inspect.Parameter.VAR_POSITIONAL
        ) not in kinds:
            return f"{word} is gone"
    try:
        now.bind(**{word.rstrip("="): None for word in named})
        now.bind(**{word: None for word in named if word[-1] != "="})
    except TypeError as error:
        return str(error)
    return ""


@pytest.mark.parametrize(
    ("function", "accepted"),
    [
        (lambda a, b=0, *, c=0: 0, True),
        (lambda a=0, b=0, new=0, c=0: 0, True),
        (lambda b, a=0, *, c=0: 0, False),
        (lambda a, new=0, b=0, *, c=0: 0, False),
        (lambda a, b, *, c=0: 0, False),
        (lambda a, *, b=0, c=0: 0, False),
        (lambda a, b=0: 0, False),
        (lambda a, b=0, *, c=0, new: 0, False),
    ],
)
def test_only_a_change_that_breaks_an_old_call_is_refused(function, accepted):
    assert (refusal(function, "a,b=,*,c=") == "") == accepted


@pytest.mark.parametrize("module", NAMES)
def test_old_names_import_and_take_their_old_parameters(module):
    imported, broken = import_module(module), {}
    for entry in NAMES[module]:
        name, is_callable, old = entry.removesuffix(")").partition("(")
        try:
            found = reduce(getattr, name.split("."), imported)
        except AttributeError:
            broken[entry] = "it is gone"
        else:
            if is_callable and (why := refusal(found, old)):
                broken[entry] = why
    assert broken == {}


def test_star_imports_and_read_pairs_work_in_a_fresh_process(tmp_path):
    (tmp_path / "pairs.csv").write_text("a,b,score\nred kite,tax form,0\nold oak,oak tree,4\ntea,sea,1\n")
    script = """
import lib
from lib import *
from lib.sbert import *
assert read_pairs is lib.read_pairs
print(load_cross_encoder.__name__, BiEncoder.__name__, *lib.read_pairs("pairs.csv", scale="0-4").label)
"""
    done = python("-c", script, cwd=tmp_path)
    assert done.stdout.split() == ["load_cross_encoder", "BiEncoder", "0.0", "1.0", "0.25"], done.stderr


def test_the_command_runs_as_its_old_module(tmp_path):
    assert python("-m", "lib.cli", "init", "mine", cwd=tmp_path).returncode == 0
    assert len(list((tmp_path / "mine").rglob("*.ipynb"))) >= len(NOTEBOOKS)
    refused = python("-m", "lib.cli", "run", "--profile", "enormous", cwd=tmp_path)
    assert refused.returncode == 2 and "enormous" in refused.stderr


def test_the_headlines_are_written_by_their_old_module(tmp_path):
    for folder in ("papermill_runs", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (readme := tmp_path / "README.md").write_text("<!-- results -->\nstale\n<!-- end -->\n")
    done = python("-m", "lib.report.headlines", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    text = readme.read_text(encoding="utf-8")
    assert "stale" not in text and "[Sentence-BERT](docs/sbert.md)" in text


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


def test_all_nine_old_notebooks_are_kept():
    assert [path.name[:2] for path in NOTEBOOKS] == [f"{number:02}" for number in range(1, 10)]


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_old_notebooks_run_offline(notebook, tmp_path):
    copy = shutil.copy(notebook, tmp_path)
    assert main(["run", str(copy), "--offline", "--out", str(tmp_path)]) == 0
    (path,) = tmp_path.glob("papermill_runs/*/*.json")
    assert record.read(path)["metrics"] and list(tmp_path.glob("figures/*/*.png"))
    assert "from lib.course.run import Run" in path.with_suffix(".ipynb").read_text(encoding="utf-8")
