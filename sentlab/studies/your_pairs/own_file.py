"""The path of `sentlab improve`, taken in a notebook. Each step reads the file anew, so none can be stale."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from lib.engine.manifest import RESULT, manifest
from lib.errors import InputError
from sentlab.core.request import Request
from sentlab.data.source import Data
from sentlab.data.splits import sentences, without
from sentlab.lesson import plots, show
from sentlab.lesson.form import LessonRun
from sentlab.studies.your_pairs import tasks
from sentlab.studies.your_pairs.outlines import READING
from sentlab.workbench import output
from sentlab.workbench.audit import Audit
from sentlab.workbench.improve import duration
from sentlab.workbench.judging import UNTOUCHED
from sentlab.workbench.results import Result
from sentlab.workbench.rivals import Rivals
from sentlab.workbench.split import Split
from sentlab.workbench.steps import Options, audit_files, split_pairs

EXAMPLE_ROWS = 400
PHRASES = {  # advice that has no parameter of the same name
    "--train-on-all --overwrite": "train_on_all = True",
    "a new or empty folder with --out": "a new or empty folder as save_to",
    "a folder inside it with --out": "a folder inside it as save_to",
    " or --test FILE": "",
    "--group COLUMN": "--group",
}


def for_notebook(text: str) -> str:
    """The command's advice, with parameters in place of its flags: `--header none` is `header = "none"`."""

    def parameter(flag: re.Match[str]) -> str:
        name, value = flag[1].replace("-", "_"), flag[2]
        if name not in (*READING, "model", "teacher"):
            return flag[0]
        if value:
            return name + ' = "' + value.strip("\"'") + '"'
        return f"the parameter {name}"

    for phrase, instead in PHRASES.items():
        text = text.replace(phrase, instead)
    text = text.replace("a --model", "a model").replace("another --teacher", "another teacher")
    return re.sub(r"""--([a-z-]+)(?:[ =]("[^"]*"|'[^']*'|none\b|\S*[\d=]\S*(?<![.,;])))?""", parameter, text)


@contextmanager
def _advice_for_notebook() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(for_notebook(str(error))) from None


def _read(run: LessonRun) -> tuple[Options, Audit, Split]:
    size = run.size
    reading: dict[str, Any] = {name: getattr(size, name) or None for name in READING}
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(size.pairs).expanduser() if size.pairs else Path(scratch, "example.csv")
        if not size.pairs and size.save_to:
            tasks.write_as_it_arrives(tasks.medical(run.data, max(EXAMPLE_ROWS, size.rows)), path)
        elif not size.pairs:
            tasks.write_as_it_arrives(tasks.medical(Data("sample"), EXAMPLE_ROWS), path)
        options = Options(
            path,
            model=size.model,
            teacher=size.teacher if run.wants("silver") else None,
            train_on_all=size.train_on_all,
            **reading,
        )
        [found] = audit_files(options)
    return options, found, split_pairs(options, [found])


@_advice_for_notebook()
def audit(run: LessonRun) -> None:
    """What the file holds, and how it is split. This needs no model."""
    run.require_current()
    _, found, split = _read(run)
    if not run.size.pairs:
        show.say("`pairs` is empty, so this is **an example file**, as one might arrive.")
    show.bullets([for_notebook(line) for line in [*found.lines(), *split.lines(), *split.warnings]])
    shuffled = found.pairs.sample(frac=1, random_state=0)
    held_out, rest = shuffled.head(len(split.test)), shuffled.iloc[len(split.test) :]
    leaked = 100 * (1 - len(without(held_out, sentences(rest))) / len(held_out))
    show.say(f"Had we just shuffled the rows, **{leaked:.0f}%** of the test pairs would leak a sentence.")
    run.log("split", {side: len(x) for side, x in split.sides().items()} | {"leak of a plain split": leaked})


def _folder_for(result: Result, wanted: Path) -> Path:
    """The folder that has this very result, or else the first free one. No earlier result is replaced."""
    facts = json.loads(json.dumps(result.facts()))
    folder, numbers = wanted, count(2)
    while folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        is_result = folder.is_dir() and manifest(folder).get("kind") == RESULT
        metrics = folder / "metrics.json"
        if is_result and metrics.is_file() and json.loads(metrics.read_bytes()) == facts:
            break
        folder = wanted.with_name(f"{wanted.name}-{next(numbers)}")
    return folder


def _show(run: LessonRun, result: Result) -> None:
    board = result.board
    for name, row in board.facts().items():
        run.log(name, row)
    run.log("verdict", {"gain": result.verdict.gain.value, "improved": result.verdict.improved})
    show.table(board.table())
    gaps = {name: arm - board.arms[UNTOUCHED] for name, arm in board.arms.items() if name != UNTOUCHED}
    figure = plots.scores(gaps, "Against the untouched model", f"difference on test ({board.metric} × 100)")
    caption = f"{len(result.split.test):,} test pairs; paired 95% intervals; one training seed."
    run.figure("gains", figure, caption)
    show.say(f"**{show.literal(for_notebook(str(result.verdict)))}**")
    notes = [for_notebook(note) for note in result.notes]
    show.bullets(notes if run.size.pairs else [note.replace("of your", "of the example's") for note in notes])
    show.say("These are the worst errors. They are often faults in the file, and `row` says where to look.")
    errors = result.errors().head(5).set_index("row")
    show.table(errors if run.data.kind in ("sample", "file") else errors.select_dtypes("number"))


@_advice_for_notebook()
def improve(run: LessonRun) -> None:
    """Train, judge and save. A second run finds its trainings in the cache."""
    run.require_current()
    if not run.size.pairs and not run.size.save_to:
        show.say("Nothing is trained or saved until you set `pairs` to a file of yours.")
        return
    options, found, split = _read(run)
    wanted = Path(run.size.save_to).expanduser()
    if not run.size.save_to:
        wanted = Path(Request.received().out, options.folder)
    output.check_result(wanted, overwrite=True)
    if run.size.pairs:
        run.use_file(options.pairs.name, found.pairs)
    rivals = Rivals(replace(options, out=wanted), [found], split, stages=run.stages, locate=run.model)
    print(duration(*rivals.estimate()))
    rivals.train_on_gold()
    rivals.train_with_silver()
    result = rivals.judge()

    rivals.folder = _folder_for(result, wanted)
    if not (rivals.folder / "metrics.json").is_file():
        rivals.save(result)
    _show(run, result)
    where = show.literal(rivals.folder.name if rivals.folder.is_absolute() else rivals.folder.as_posix())
    which = "The trained model" if result.verdict.improved else "Your model, unchanged,"
    show.say(f"{which} is saved in **{where}/model**, and the report is {where}/report.html.")
