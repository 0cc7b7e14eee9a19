"""The form of a lesson: sizes that its study declares, sections, and the docs' arms of one's own."""

import ast
import io
import re
from functools import partial
from pathlib import Path

import pytest
from tqdm import tqdm

from lib import InputError, augsbert, sbert
from lib.engine.progress import only, progress
from sentlab.core import guide
from sentlab.core.notebooks import find, lessons, read_cells, tags
from sentlab.core.outline import outline_of
from sentlab.lesson import show
from sentlab.runner.plan import parameters_of, plan
from sentlab.studies.sbert import study
from sentlab.studies.your_pairs.own_file import for_notebook

OUTLINED = [name for name in lessons() if outline_of(name)]
USUAL = {"profile": "quick", "data": "", "offline": True, "experiments": ["all"]}
RELEASED = {  # the parameters of 0.1.0
    "01": "backbone layers test_pairs timed_sentences rounds",
    "02": "backbone other_backbone layers trained_layers learning_rate head_factor batch_size dropout epochs "
    "seeds baseline_seeds nli_pairs nli_words ablation_pairs stsb_pairs dev_pairs test_pairs triplets "
    "probe_texts topics",
    "03": "task backbone teacher_model teacher_layers student_layers trained_layers teacher_rate "
    "student_rate cross_rate head_factor teacher_epochs student_epochs gold_copies dropout "
    "gold_pairs dev_pairs test_pairs seed_pairs study_pairs k pool_pairs seeds baseline_seeds study_seeds",
    "04": "backbone teacher_model teacher_layers student_layers trained_layers teacher_rate student_rate "
    "epochs batch_size dropout train_pairs dev_pairs test_pairs all_routes seeds baseline_seeds",
    "05": "languages more_languages corpus layers hidden learning_rate updates contrastive_updates "
    "ablation_updates seeds baseline_seeds save_to",
    "06": "languages more_languages corpus layers hidden learning_rate updates contrastive_updates "
    "longer_updates reference nli_pairs test_pairs reference_items seeds classifier_seeds mldoc",
    "07": "width tokens rounds original sentences trial_updates updates seeds save_to",
    "08": "width depth vocabulary length batch_size learning_rate tuning_rate updates skip_dropout "
    "task_examples test_examples long_texts seeds baseline_seeds",
    "09": "pairs text_a text_b label scale labels sheet header encoding group model teacher seeds save_to",
}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def code_cells(lesson):
    return [cell for cell in read_cells(find(lesson)) if cell["kind"] == "code"]


@pytest.mark.parametrize("lesson", RELEASED)
def test_every_released_parameter_can_still_be_set(lesson):
    assert set(RELEASED[lesson].split()) <= set(parameters_of(find(lesson)))


def test_a_size_is_checked_before_a_kernel_starts():
    (job,) = plan(["02"], "quick", {"layers": "6", "learning_rate": "1e-4", "dropout": "true"}, None, False)
    assert job.parameters.items() > {"layers": 6, "learning_rate": 1e-4, "dropout": True}.items()
    with pytest.raises(InputError, match="layers must be a whole number"):
        plan(["02"], "quick", {"layers": "six"}, None, False)


@pytest.mark.parametrize("lesson", OUTLINED)
def test_no_cell_takes_a_sizes_name_and_each_experiment_is_in_a_section(lesson):
    outline = outline_of(lesson)
    later = [cell["source"] for cell in code_cells(lesson) if "parameters" not in tags(cell)]
    assert [name for name in [*outline.sizes, *USUAL] for x in later if guide.defines(x, name)] == []
    named = set(re.findall(r'run\.trials\(\s*"([^"]+)"', "\n".join(later)))
    assert named and named <= outline.left_out(set())


@pytest.mark.parametrize("lesson", lessons())
def test_each_cell_that_needs_an_earlier_one_says_which(lesson):
    sources = [cell["source"] for cell in code_cells(lesson)]
    for at, source in enumerate(sources):
        used = [node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)]
        missing = (name for name in used if any(guide.defines(earlier, name) for earlier in sources[:at]))
        if name := next(missing, None):
            assert guide.advice(source, name, is_set_up=False) == guide.SET_UP
    assert guide.advice(sources[-1], "a_misspelt_name", is_set_up=False) == ""


def test_a_section_that_is_left_out_runs_and_shows_nothing(monkeypatch):
    run = study.start("01_sbert_embeddings", USUAL | {"experiments": ["search"]})
    monkeypatch.setattr(show, "say", (said := []).append)
    found = run.trials("raw", lambda trial: 1 / 0, {"any": {}})
    run.claim("S1", found)
    assert (len(found), said) == (0, [])
    assert run.trials("my own", lambda trial: trial.log("x", 7), {"any": {}}).logged("any", "x") == [7]


def test_the_profile_in_the_environment_takes_the_place_of_the_default_only(monkeypatch):
    monkeypatch.setenv("SENTLAB_PROFILE", "quick")
    started = [
        study.start("01_sbert_embeddings", USUAL | {"profile": x, "data": "sample"})
        for x in ("reference", "paper")
    ]
    assert [run.profile for run in started] == ["quick", "paper"]


def test_bars_inside_the_only_one_add_their_counts_to_it():
    outer = tqdm(desc="trials", total=2, file=(screen := io.StringIO()), mininterval=0)
    with only(outer), progress("NLI", 40) as inner:
        inner.update(7)
        inner.refresh()
    assert "NLI 7/40" in screen.getvalue() and "\x1b[A" not in screen.getvalue()


@pytest.mark.parametrize(
    ("advice", "wanted"),
    [
        ("Say --header 2 or --header none.", 'Say header = "2" or header = "none".'),
        ("If -1 is the least alike, say --scale=-1-1.", 'If -1 is the least alike, say scale = "-1-1".'),
        ("Say --labels bad=0,good=1.", 'Say labels = "bad=0,good=1".'),
        (
            "Use --text-a and --text-b with a name.",
            "Use the parameter text_a and the parameter text_b with a name.",
        ),
        ('as in --query-prompt "query: "', 'as in query_prompt = "query: "'),
        ("run again with --train-on-all --overwrite.", "run again with train_on_all = True."),
        ("A row reads wait--what.", "A row reads wait--what."),
    ],
)
def test_the_commands_advice_names_parameters_in_a_notebook(advice, wanted):
    assert for_notebook(advice) == wanted


@pytest.mark.slow
@pytest.mark.parametrize(
    ("example", "lesson", "needs", "results"),
    [
        ("without_ends", "01", ["study.start(", '"S1"'], "raw"),
        ("AbsoluteError", "02", ["study.start(", "def bi_encoder"], "regression"),
        (
            "SameLength",
            "03",
            ["study.start(", "def augment", "def semantic_search"],
            "students",
        ),
    ],
)
def test_the_docs_arms_of_ones_own_run(example, lesson, needs, results, capsys):
    page = (Path(__file__).parents[1] / "docs/evidence.md").read_text(encoding="utf-8")
    (snippet,) = [block for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if example in block]
    parameters, *cells = [cell["source"] for cell in code_cells(lesson)]
    space = {
        "__name__": "__main__",
        "augsbert": augsbert,
        "sbert": sbert,
        "partial": partial,
    }  # from Build it
    exec(parameters, space)
    space |= USUAL | {"experiments": ["main"]}
    for words in needs:
        exec(next(source for source in cells if words in source), space)
    capsys.readouterr()
    exec(snippet, space)
    assert re.search(r"^-?[\d.]+ \[-?[\d.]+, -?[\d.]+\]$", capsys.readouterr().out, re.MULTILINE)
    assert any(arm.startswith("mine") for arm in space[results])
