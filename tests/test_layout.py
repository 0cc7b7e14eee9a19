"""The shape of the two packages, read from their source."""

import ast
import json
import os
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
NOT_IN_LIB = {"sentlab", "matplotlib", "seaborn", "datasets", "argparse"}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("lib", "sentlab")
    for path in sorted((ROOT / package).rglob("*.py"))
}


def source_of(path):
    if path.suffix == ".py":
        return path.read_text(encoding="utf-8")
    cells = json.loads(path.read_bytes())["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


def imports(node, package="", typing=True):
    """Every dotted name imported under a node, in functions too. `from a import b` gives a.b."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = resolve_name("." * node.level + (node.module or ""), package)
        yield from (f"{base}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
        yield from (first.value for first in node.args[:1] if isinstance(first, ast.Constant))
    skip = not typing and isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    for child in node.orelse if skip else ast.iter_child_nodes(node):
        yield from imports(child, package, typing)


def imports_of(module, typing=True):
    path = MODULES[module]
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    return set(imports(ast.parse(source_of(path)), package, typing))


def lineage(name):
    """a.b.c gives a, a.b and a.b.c."""
    parts = name.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]


def circle(imported):
    """One circle among {module: the names that it imports}, or nothing.

    An import also runs each package above its target, except those above the importer, which have begun.
    """
    graph = {module: set() for module in imported}
    for module, names in imported.items():
        for name in names:
            *packages, target = [step for step in lineage(name) if step in imported] or [module]
            graph[module] |= {target, *(set(packages) - set(lineage(module)))} - {module}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []


def test_imports_are_found_wherever_they_stand():
    tree = ast.parse(
        "import a.b\nif TYPE_CHECKING:\n import c\nelse:\n import d\n"
        "def f():\n from .e import g\n importlib.import_module('h')"
    )
    assert set(imports(tree, "p")) == {"a.b", "c", "d", "p.e.g", "h"}
    assert set(imports(tree, "p", typing=False)) == {"a.b", "d", "p.e.g", "h"}


@pytest.mark.parametrize(
    ("imported", "members"),
    [
        ({"a": ["b.f"], "b": ["a"]}, {"a", "b"}),
        ({"a": ["p.x"], "p": ["p.y"], "p.x": [], "p.y": ["a.f"]}, {"a", "p", "p.y"}),
        ({"p": ["p.x.f"], "p.x": ["p.NAME"]}, {"p", "p.x"}),
        ({"p": ["p.x.f"], "p.x": ["p.y", "numpy"], "p.y": []}, set()),
    ],
)
def test_circles_are_found_through_a_package_too(imported, members):
    assert set(circle(imported)) == members


def test_lib_knows_nothing_of_the_runner_plots_data_sets_or_command_line():
    found = {
        (module, name) for module in MODULES if lineage(module)[0] == "lib" for name in imports_of(module)
    }
    assert ("lib.sbert.bi_encoder", "torch") in found
    links = {(module, name) for module, name in found if lineage(name)[0] in NOT_IN_LIB}
    assert links == {("lib", "sentlab.read_pairs")}


def test_no_modules_import_each_other_in_a_circle():
    imported = {module: imports_of(module, typing=False) - {"sentlab.read_pairs"} for module in MODULES}
    assert " imports ".join(circle(imported)) == ""


FIFTH_STUDY = {
    "__init__": "",
    "claims": """
PAPER, FIRST_NOTEBOOK = "Whitening", 10
CLAIMS = {"W1": "Whitened vectors score higher"}
PUBLISHED = {"W1": "+3 on riddles"}
EFFECTS = {"W1": (3.0,)}

def headline(metrics, effects):
    return "whitening helps"
""",
    "sets": """
from sentlab.data.catalogue import Entry

SETS = {"riddles": Entry("nobody/riddles", ("clue", "answer", "score"), "us", scale=(0, 1), like="stsb")}
""",
    "needs": """
from sentlab.data.catalogue import splits_of

def models(profile):
    return ["nobody/whitened"]

def splits(profile):
    return splits_of({"riddles": "test"})
""",
    "exercises": """
from sentlab.lesson.marking import expect

CHECKS = {"centre": lambda answer: expect(answer([1, 3]), [-1, 1])}
""",
}
FIFTH_LESSON = """
import sys

from sentlab import studies

studies.__path__.append(sys.argv[1])

from sentlab.cli.main import main
from sentlab.lesson.exercises import feedback
from sentlab.lesson.run import Run
from sentlab.studies import needs
from sentlab.trials.intervals import Estimate
from sentlab.trials.verdicts import Condition

def centre(values):
    return [value - sum(values) / len(values) for value in values]

assert feedback(centre) == "Correct."
assert "nobody/whitened" in needs.models("laptop")
assert ("riddles", "default", "test") in needs.splits("laptop")
run = Run("10_whitening", "quick", "sample", True)
assert list(run.data.table("riddles", "test")) == ["clue", "answer", "score"]
run.judge("W1", "riddles", Condition("whitened − raw", Estimate(2.0, 1.0, 3.0)))
run.finish()
sys.exit(main(["report"]))
"""


def test_a_fifth_study_is_one_folder(tmp_path):
    (folder := tmp_path / "more" / "whitening").mkdir(parents=True)
    for name, text in FIFTH_STUDY.items():
        (folder / f"{name}.py").write_text(text, encoding="utf-8")
    (tmp_path / "lesson.py").write_text(FIFTH_LESSON, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "lesson.py", str(folder.parent)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT), "MPLBACKEND": "agg"},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    (path,) = tmp_path.glob("papermill_runs/*/10_whitening.json")
    assert json.loads(path.read_bytes())["effects"] == {"W1": {"whitened − raw": 2.0}}
    page = (tmp_path / "report" / "index.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("Whitening", "Whitened vectors score higher", "+3 on riddles"))
