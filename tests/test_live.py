"""A reader at JupyterLab: cells run in any order, interrupts and widgets, all in one live kernel."""

import json
import os
import re
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager

from sentlab.core.notebooks import find, lessons, read_cells
from sentlab.data import sample

SET_UP = """
import lib
from sentlab.lesson.run import Run
from sentlab.evaluation.intervals import Estimate
from sentlab.trials.verdicts import Condition

run = Run("mine", "quick", "sample", True)
"""
RESULT = """
size = run.settings(layers=(layers, 1, 2, 12))
run.model("some/model")
run.log("test", {"mean": 1})
run.judge("S1", "a test", Condition("clear", Estimate(5, 4, 6)))
"""
PLAY = """
from sentlab.lesson import show

def draw(texts):
    figure = plt.figure(figsize=(1, 1))
    figure.add_subplot().bar(0, [Layout.named(text).width for text in texts])
    return figure

show.playground(draw, ["L1H8"], after="Layouts")
"""


class OwnKernel(KernelManager):
    @property
    def kernel_spec(self):
        return KernelSpec(argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"])


class Lab:
    """As much of a front end as the tests need. An output is a text, "<picture>" or a traceback's name."""

    def __init__(self, client):
        self.client, self.widgets = client, {}

    def run(self, source, cell=None):
        content = {"code": source, "silent": False, "allow_stdin": True, "stop_on_error": False}
        return self._send("execute_request", content, {"cellId": cell})

    def type(self, text):
        """Into the newest text box, and click its button."""
        change = {"method": "update", "state": {"value": text}, "buffer_paths": []}
        self._send("comm_msg", {"comm_id": self.widgets["TextareaModel"], "data": change})
        click = {"method": "custom", "content": {"event": "click"}}
        return self._send("comm_msg", {"comm_id": self.widgets["ButtonModel"], "data": click})

    def _send(self, kind, content, metadata=None):
        request, outputs = self.client.session.msg(kind, content, metadata=metadata), []
        printed = ""
        self.client.shell_channel.send(request)
        while True:
            message = self.client.get_iopub_msg(timeout=300)
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            kind, said = message["msg_type"], message["content"]
            if said.get("execution_state") == "idle":
                return outputs
            if kind == "comm_open":
                self.widgets[said["data"]["state"]["_model_name"]] = said["comm_id"]
            elif kind == "error":
                is_one_line = len(said["traceback"]) == 1
                outputs.append(said["traceback"][0] if is_one_line else f"<{said['ename']}>")
            elif kind == "stream" and said["name"] == "stdout":
                *lines, printed = (printed + said["text"]).split("\n")  # a line may come in pieces
                outputs += lines
            elif kind in ("display_data", "execute_result"):
                outputs += self._shown(said["data"])

    @staticmethod
    def _shown(data):
        if "application/vnd.jupyter.widget-view+json" in data:
            return []
        text = data.get("text/markdown") or data.get("text/html") or data["text/plain"]
        return ["<picture>" if "image/png" in data else text]


@contextmanager
def new_kernel(root):
    manager = OwnKernel()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SENTLAB_")}
    environment |= {"SENTLAB_CACHE": str(root / "cache"), "SENTLAB_DEVICE": "cpu", "HF_HUB_OFFLINE": "1"}
    environment.pop("MPLBACKEND", None)
    manager.start_kernel(env=environment, cwd=root)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(300)
        yield Lab(client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with new_kernel(tmp_path_factory.mktemp("lab")) as started:
        yield started


@pytest.fixture
def lab(kernel, tmp_path):
    """With no variables, as after a restart, and in a folder of its own."""
    assert kernel.run(f"%reset -f\n__import__('os').chdir({str(tmp_path)!r})") == []
    return kernel


def written():
    (path,) = Path().glob("papermill_runs/*/mine.json")
    return json.loads(path.read_bytes())


@pytest.fixture(autouse=True)
def same_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_an_exercise_before_set_up_says_to_run_it(lab):
    cell = "from sentlab.lesson.exercises import check\n"
    cell += (
        "def mean_span(longest): return longest / np.sum(1 / np.arange(2, longest + 2)) - 1\ncheck(mean_span)"
    )
    (line,) = lab.run(cell)
    assert "'np'" in line and "Run the set-up cells first" in line
    assert lab.run("import numpy as np") + lab.run(cell) == ["Correct."]


def test_play_answers_with_one_line_or_a_new_picture(lab):
    (line,) = lab.run(PLAY)
    assert "“Layouts” first" in line
    lab.run("import matplotlib.pyplot as plt\nfrom lib.funnel.layout import Layout")
    assert lab.run(PLAY) == lab.type("L2H8") == ["<picture>"]
    assert lab.type(" \n") == ["The box is empty. Type one entry on each line, such as: L1H8"]
    (line,) = lab.type("L1H8\n" * 5_000)
    assert line.startswith("The box takes at most 30 lines")
    (line,) = lab.type("L24")  # and not the figure that `draw` had begun
    assert "Write it like L24H768." in line


def test_play_shows_any_script_as_text_and_says_what_the_model_cannot_read(lab, tiny):
    lab.run(f"""
import lib, pandas
from sentlab.lesson import show
def draw(texts):
    show.unreadable(lib.load({tiny()!r}), texts)
    return pandas.DataFrame({{"length": map(len, texts)}}, texts).style
show.playground(draw, ["tea"])""")
    note, table = lab.type("tea 녹차 🙂\n<b>")
    assert "can't read 녹차, 🙂" in note and "tea 녹차 🙂" in table and "&lt;b&gt;" in table


def test_a_cell_that_is_run_again_gives_the_same(lab):
    lab.run(SET_UP + "layers = 2")
    lab.run(RESULT)
    lab.run("layers = None")
    first = lab.run(RESULT)
    assert first == lab.run(RESULT) and "stands in for some/model" in first[0]
    lab.run("run.finish()")
    assert len(written()["data"]["notes"]) == 1 and Path("papermill_runs/quick_offline-true").is_dir()


def test_set_up_and_the_last_cell_leave_the_record_alone(lab):
    lab.run(f"{SET_UP}layers = None{RESULT}run.finish()")
    whole = written()
    lab.run(SET_UP)
    (line,) = lab.run("run.finish()")
    assert "lacks the earlier record's S1, metrics" in line and written() == whole


def test_neither_idle_time_nor_a_repeat_is_a_cost(lab, tmp_path):
    """The stopwatch reads a file for its clock, so the test says what time it is."""
    (clock := tmp_path / "clock").write_text("0")
    lab.run(f"""
import pathlib, types, unittest.mock
clock = pathlib.Path({str(clock)!r})
fake = types.SimpleNamespace(perf_counter=lambda: float(clock.read_text()))
patch = unittest.mock.patch("sentlab.lesson.stopwatch.time", fake)
patch.start()""")
    work = "clock.write_text(str(float(clock.read_text()) + {}));"
    lab.run(SET_UP + work.format(1), "set-up")
    clock.write_text("3600")
    for cell, seconds in (("a", 20), ("a", 10), ("b", 300)):
        lab.run(work.format(seconds), cell)
    lab.run("run.finish(); patch.stop()")
    assert written()["seconds"] == 321


def test_an_interrupted_training_continues_from_that_update(lab, tiny, pairs):
    lab.run(f"""{SET_UP}
import signal
from lib.engine.training import Recipe
from lib.sbert import Regression

def fit(name, interrupt_in=None):
    objective, passes = Regression(lib.load({tiny()!r})), []
    def count(*_):
        passes.append(1)
        if len(passes) == interrupt_in:
            signal.raise_signal(signal.SIGINT)
    objective.register_forward_hook(count)
    recipe, file = Recipe(steps=9, batch_size=4), __import__("pathlib").Path(name)
    losses = lib.engine.training.train(objective, {pairs!r}, recipe, checkpoint=file).losses
    print(len(passes), losses, sep="\\n")""")
    assert lab.run("fit('a', interrupt_in=4)") == ["<KeyboardInterrupt>"]
    (rest, losses), (whole, straight) = lab.run("fit('a')"), lab.run("fit('b')")
    assert (rest, whole, losses) == ("5", "9", straight)


@pytest.mark.slow
def test_the_layouts_of_lesson_07(lab):
    cells = nbformat.read(lessons()["07_funnel_architecture"], 4).cells
    lab.run("import pandas as pd\nfrom lib.funnel import Layout, cost\nfrom sentlab.lesson import show")
    lab.run("from sentlab.studies.funnel import study")
    (table,) = lab.run(next(cell.source for cell in cells if "show.playground(" in cell.source))
    assert "<table" in table
    for name, advice in (("L24", "L24H768"), ("tall", "L12H768"), ("L9999H64", "100 layers")):
        (line,) = lab.type(name)
        assert advice in line


def cell(lesson, words):
    """The lesson's first code cell that has these words."""
    cells = read_cells(find(lesson))
    return next(one["source"] for one in cells if one["kind"] == "code" and words in one["source"])


def set_up(lab, lesson, more=""):
    lab.run(f"{cell(lesson, 'profile: str')}\noffline = True\n{more}")
    return lab.run(cell(lesson, "study.start("))


def verdicts(outputs):
    return [line for line in outputs if re.match(r"\*\*S\d: ", line)]


def test_a_kernel_that_has_imported_nothing_names_the_set_up(tmp_path):
    with new_kernel(tmp_path) as lab:
        assert lab.run(cell("02", '"S4"')) == ["Run the cells under “Set-up” first."]


def test_a_cell_that_is_run_too_early_names_the_one_to_run_first(lab):
    assert lab.run(cell("01", "study.start(")) == ["Run the cell of parameters above this one first."]
    set_up(lab, "01")
    (line,) = lab.run(cell("01", "unit = vectors"))
    assert line == "vectors is not defined yet. Run the cells under “From token states to one vector” first."
    assert lab.run("print(vectors)") == ["<NameError>"]  # not a lesson's cell


@pytest.mark.slow
def test_a_changed_size_never_shows_the_old_numbers(lab):
    set_up(lab, "01")
    assert "reproduced" in verdicts(lab.run(cell("01", '"S1"')))[0]
    lab.run("layers = 6")
    for later in ('"S1"', "every_pair", "run.finish()"):
        (line,) = lab.run(cell("01", later))
        assert "The parameter layers has changed" in line and "“Set-up”" in line
    lab.run(cell("01", "study.start("))
    assert lab.run(cell("01", "every_pair")) == [line]  # its results are those of twelve layers
    (line,) = lab.run(cell("01", '"S1"'))
    assert "layers is 6, recorded as 12" in line and "3 trials, about 5 min" in line and "laptop" in line
    lab.run("run.finish()")
    assert all(not json.loads(path.read_bytes())["claims"] for path in Path().glob("papermill_runs/*/*.json"))


@pytest.mark.slow
def test_the_set_up_can_be_run_again_and_missing_seeds_are_named(lab):
    set_up(lab, "02", "seeds = 5")
    outputs = lab.run(cell("02", '"S8"'))
    assert "only 3 of the 5 seeds are recorded" in outputs[0] and "2 trials, about" in outputs[0]
    assert lab.run(cell("02", '"S8"')) == outputs
    lab.run(cell("02", "study.start("))
    assert lab.run("print(*run.claims)") == ["S8"]


@pytest.mark.slow
def test_an_edited_loss_is_compared_kindly(lab):
    set_up(lab, "02")
    for words in ("def embed", "def classification_loss", "def triplet_loss"):
        lab.run(cell("02", words))
    lab.run(cell("02", "def regression_loss").replace(".square()", ".abs()"))
    (line,) = lab.run(cell("02", "show.agreement"))
    assert line.startswith("Yours differs from the library's: regression (by up to")


@pytest.mark.slow
def test_lesson_09_judges_and_saves_the_readers_file(lab, tiny):
    pairs = sample.table("stsb", "default", "train", 300).set_axis(["a", "b", "first"], axis=1)
    pairs.assign(second=1 - pairs["first"]).to_csv("mine.csv", index=False)
    audit, improve = cell("09", "study.audit"), cell("09", "study.improve")
    set_up(lab, "09")
    assert "an example file" in lab.run(audit)[0] and "Nothing is trained or saved" in lab.run(improve)[0]
    lab.run("pairs = 'mine.csv'")
    assert "pairs has changed" in lab.run(audit)[0] and "pairs has changed" in lab.run(improve)[0]

    mine = f"pairs, model, experiments = 'mine.csv', {tiny()!r}, ['main']\noffline = False\n"
    assert not any("replay" in line for line in set_up(lab, "09", mine))
    (line,) = lab.run(audit)
    assert "the parameter label" in line and "--" not in line
    set_up(lab, "09", mine + "label = 'first'")
    first = lab.run(improve)
    assert "saved in **mine-improved/model**" in first[-1] and not any("--" in line for line in first)
    assert lab.run(improve)[-1] == first[-1]
    set_up(lab, "09", mine + "label = 'second'")
    assert "mine-improved-2/model" in lab.run(improve)[-1]
    assert sorted(path.parent.parent.name for path in Path().glob("*/model/model.safetensors")) == [
        "mine-improved",
        "mine-improved-2",
    ]
