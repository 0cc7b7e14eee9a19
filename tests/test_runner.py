"""`sentlab run` on small notebooks made here."""

import json
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest

from lib import InputError
from sentlab.cli import course
from sentlab.cli.main import main
from sentlab.core.kinds import typed
from sentlab.core.profiles import folder_name
from sentlab.runner import kernel
from sentlab.runner.parameters import declared

PARAMETERS = """
epochs: int = 1
flag: bool = True
seeds: list[int] = [0]
languages: list[str] = ["en"]
lr: float | None = None
title = "plain"
"""


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(*cells, name="mine", parameters=PARAMETERS):
        first = nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})
        nbformat.write(
            nbformat.v4.new_notebook(cells=[first, *map(nbformat.v4.new_code_cell, cells)]), f"{name}.ipynb"
        )
        return f"{name}.ipynb"

    return write


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["run", "02", "-p", "epoch", "5"]])
def test_help_and_argument_errors_import_nothing_heavy(arguments):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "sentlab", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "argparse" in imported and not imported & {"torch", "pandas", "papermill"}
    assert result.returncode == (0 if "--help" in arguments else 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "epoch", "5"], "Did you mean 'epochs'?"),
        (["-p", "epochs", "2.5"], "epochs must be a whole number"),
        (["-p", "flag", "maybe"], "true or false"),
        (["-p", "lr", "nan"], "lr must be a number"),
        (["-p", "data", "hub"], "--data"),
        (["-y", "[1"], "YAML"),
        (["77"], "no notebook '77'"),
        (["--profile", "huge"], "invalid choice"),
        (["--data", "nowhere"], "no folder 'nowhere'"),
        (["--data", "."], "not a data folder"),
        (["--profile", "laptop", "--offline"], "can't use the Hub"),
        (["--out", "mine.ipynb"], "can't be written"),
    ],
)
def test_bad_requests_get_one_line_before_any_kernel(notebook, capsys, tmp_path, arguments, message):
    assert main(["run", notebook("open('ran', 'w')"), *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line and not (tmp_path / "ran").exists()


def test_a_value_derived_in_the_parameters_cell_is_refused(notebook, capsys):
    assert main(["run", notebook(parameters="epochs = 1\nsteps = epochs * 10")]) == 2
    assert "computes steps" in capsys.readouterr().err


def test_values_arrive_typed_in_our_own_interpreter(notebook, tmp_path, monkeypatch):
    stranger = tmp_path / "jupyter/kernels/python3"
    stranger.mkdir(parents=True)
    (stranger / "kernel.json").write_text(json.dumps({"argv": ["no-such-python"], "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    title = '{pm} "+str(1)+" \\ ../é\n'
    file = notebook(
        "import json, pathlib, sys",
        "pathlib.Path('seen').write_text(json.dumps([flag, seeds, languages, lr, title, sys.executable]))",
    )
    arguments = ["-p", "flag", "false", "-y", "seeds: [1,2]", "-p", "languages", "de,no", "-p", "lr", "-2e-5"]
    assert main(["run", file, *arguments, "-p", "title", title, "--out", "{out}"]) == 0
    assert json.loads((tmp_path / "seen").read_text()) == [
        False,
        [1, 2],
        ["de", "no"],
        -2e-5,
        title,
        sys.executable,
    ]
    (saved,) = (tmp_path / "{out}").glob("papermill_runs/quick_*/mine.ipynb")
    assert "sentlab-" not in saved.read_text()  # the scratch folder's path


@pytest.mark.parametrize(
    ("line", "given", "value"),
    [
        ("x: tuple = (1, 2)", "3,4.5", (3, 4.5)),
        ("x = (1, 2)", "(3,)", (3,)),
        ("x = ('a', 1)", "[b, 2]", ("b", 2)),
        ("x: tuple[int, str] = (1, 'a')", "(3, 007)", (3, "007")),
        ("x: List[int] = []", "1,2", [1, 2]),
        ("x: typing.Sequence[float] = []", ["1", "2e-5"], [1.0, 2e-5]),
        ("x: list[str] = []", "1.10,is,it's,a#b", ["1.10", "is", "it's", "a#b"]),
        ("x: list[str] = []", '["u, v", "null"]', ["u, v", "null"]),
        ("x: list[str] = ['a']", "", []),
        ("x: list[tuple[int, int]] = []", "[(1, 2), (3, 4)]", [(1, 2), (3, 4)]),
        ("x: list[int | None] = []", "1,none", [1, None]),
        ("x: set[int] = {1}", "2,2", {2}),
        ("x: None | int = None", "5", 5),
        ("x: None | int = 1", "null", None),
        ("x: Optional[str] = None", "007", "007"),
        ("x: Optional[str] = None", "12", "12"),
        ("x: 'Union[int, float]' = 1", "0.5", 0.5),
        ("x: int | str = 1", "auto", "auto"),
        ("x: str | list[str] = 'a'", "[a, b]", ["a", "b"]),
        ("x: str | list[str] = 'a'", "{a: b}", "{a: b}"),
        ("x: str | Path = 'a'", "007", "007"),
        ("x: Literal['mean', 2] = 2", "2", 2),
        ("x: dict[str, float] = {}", {"a": "1", "b": "2e-5"}, {"a": 1.0, "b": 2e-5}),
        ("x: Dict[int, float] = {}", "1=0.5, 2=1", {1: 0.5, 2: 1.0}),
        ("x = {'a': 1}", {"a": "0.5", "b": ["1"]}, {"a": 0.5, "b": [1]}),
        ("x: dict = {}", '{"1": "2", b: true, c: None}', {"1": "2", "b": True, "c": None}),
        ("x = None", "[1, 2]", [1, 2]),
        ("x: exit(1) = None", "exit(2)", "exit(2)"),
        ("y, x = 'a', 1", "2", 2),
        ("y = x = 1", "2", 2),
        ("%%time\n%load_ext autoreload\n!echo\nx = 1", "2", 2),
    ],
)
def test_a_value_takes_its_declared_type(notebook, line, given, value):
    kind = declared(Path(notebook(parameters=line)))["x"].kind
    assert repr(typed("x", given, kind)) == repr(value)


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("List[int]", "1,b", "a whole number, not 'b'"),
        ("None | int", "2.5", "a whole number, not '2.5'"),
        ("int | float", "b", "a whole number or a number, not 'b'"),
        ("tuple[int, int]", "1,2,3", "tuple[int, int], not '1,2,3'"),
        ("dict[str, float]", "{a: inf}", "a number, not 'inf'"),
        ("dict", "1,2", "dict, not '1,2'"),
        ("Literal['a', 'b']", "c", "Literal['a', 'b'], not 'c'"),
    ],
)
def test_a_value_of_another_type_is_refused(kind, given, message):
    with pytest.raises(InputError) as error:
        typed("x", given, kind)
    assert str(error.value) == f"x must be {message}."


def test_a_readers_notebook_runs_in_its_folder_with_every_parameters_cell_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SENTLAB_CACHE", "cache")
    for folder in ("course", "test"):
        Path(folder).mkdir()
    files = {
        "course/beside.py": "N = 1",
        "beside.py": "N = 0",
        "above.py": "N = 2",
        "course/a": "A",
        "b": "B",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    first = "%precision 3\nshape = (1, 2)\nids: set[int] = {0}\nsave_to = pairs = split = ''"
    last = """import json, os, pathlib, above, beside
texts = [pathlib.Path(name).read_text() for name in ("a", pairs)]
seen = [repr(shape), repr(ids), area, b, beside.N, above.N, texts, split, os.environ["SENTLAB_CACHE"]]
pathlib.Path(save_to).write_text(json.dumps(seen))"""
    cells = list(map(nbformat.v4.new_code_cell, (first, "area = shape[0] * shape[1]", "b = 1", last)))
    cells[0].metadata.tags = cells[2].metadata.tags = ["parameters"]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "course/mine.ipynb")
    given = "-p shape 3,4 -p ids 7 -p b 6 -p save_to seen -p pairs b -p split test --out out"
    assert main(["run", "course/mine.ipynb", *given.split()]) == 0
    seen = json.loads(Path("seen").read_text())
    assert seen == ["(3, 4)", "{7}", 12, 6, 1, 2, ["A", "B"], "test", str(tmp_path / "cache")]
    (path,) = Path("out").glob("papermill_runs/*/mine.json")
    assert json.loads(path.read_text())["parameters"].items() > {"b": 6, "save_to": "seen"}.items()
    assert str(tmp_path) not in path.with_suffix(".ipynb").read_text()


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("import sys; sys.exit(0)", "SystemExit"),
        ("import os; os._exit(9)", "kernel died"),
        ("1 / 0", "ZeroDivisionError"),
        ("%%capture\n1 / 0", "ZeroDivisionError"),
        ("%run script.py", "KeyError"),
    ],
)
def test_a_failure_is_named_spares_the_last_run_and_does_not_stop_the_rest(
    notebook, tmp_path, capsys, cell, cause
):
    good = tmp_path / "papermill_runs/quick/mine.ipynb"
    good.parent.mkdir(parents=True)
    good.write_text("the last good run")
    Path("script.py").write_text("{}['key']")
    assert main(["run", notebook(cell, "pass"), notebook("pass", name="next")]) == 1
    table, errors = capsys.readouterr()
    assert f"mine failed: code cell 2 ({cell.splitlines()[0]})" in errors and cause in errors
    assert "no evidence to replay, so it runs under quick" in errors
    assert "FAILED" in table and good.read_text() == "the last good run"
    assert (good.parent / "next.json").exists() and (tmp_path / "papermill_runs/mine.failed.ipynb").exists()


def test_bad_input_found_by_the_notebook_is_status_2(notebook, capsys):
    assert main(["run", notebook("import lib; raise lib.InputError('No such model.')")]) == 2
    assert "mine failed: No such model." in capsys.readouterr().err


def test_progress_goes_to_the_terminal_and_not_into_the_notebook(notebook, tmp_path):
    file = notebook(
        "from lib.engine.progress import progress\n"
        "with progress('many steps', 10_000) as bar:\n"
        "    bar.delay = bar.mininterval = 0\n"
        "    for _ in range(10_000): bar.update()"
    )
    result = subprocess.run([sys.executable, "-m", "sentlab", "run", file], capture_output=True, text=True)
    assert "many steps: 5000/10000" in result.stderr
    assert nbformat.read(tmp_path / "papermill_runs/quick/mine.ipynb", 4).cells[-1].outputs == []


def test_folder_names_are_readable_safe_and_distinct():
    assert folder_name("laptop", {}) == "laptop"
    assert folder_name("paper", {"seeds": 1, "experiments": ["a", "b"]}) == "paper_experiments-a+b_seeds-1"
    names = {folder_name("quick", {"backbone": value}) for value in ("../a", "../b", "A", "a", "x" * 300)}
    assert len(names) == 5 and not any("/" in name or len(name) > 80 for name in names)


def test_a_time_limit_stops_the_run_and_the_same_command_continues(notebook, monkeypatch, capsys):
    slow = notebook(
        "import time\nfrom pathlib import Path\nif not Path('saved').exists():\n"
        "    try:\n        time.sleep(600)\n    finally:\n        Path('saved').touch()"
    )
    arguments = ["run", slow, notebook("x = 1", name="next"), "--minutes", "1"]
    with monkeypatch.context() as patch:
        patch.setattr(course, "time", SimpleNamespace(monotonic=lambda: time.monotonic() - 56))
        patch.setattr(kernel, "TIME_TO_SAVE", 1)
        assert main(arguments) == 3
    assert "time limit" in capsys.readouterr().err and not list(Path().glob("papermill_runs/**/*.*"))
    assert Path("saved").exists() and main(arguments) == 0
