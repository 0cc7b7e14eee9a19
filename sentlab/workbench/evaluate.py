"""`sentlab evaluate`: any encoders on the papers' protocols, in the papers' own tables."""

import argparse
import json
import shutil
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import lib
from lib.engine.encoder import Usage
from lib.engine.manifest import save_folder, whole_model
from lib.engine.model import CHUNK
from lib.engine.sentences import sentence_key
from lib.engine.text import blocks
from lib.errors import InputError
from lib.files import write_json
from lib.folders.pretrained import locate
from lib.folders.sbert import is_cross_encoder
from sentlab.cache.vectors import Remembered
from sentlab.core.destination import require_replaceable
from sentlab.core.kinds import one_of
from sentlab.core.plugins import parts
from sentlab.data import languages, location
from sentlab.data.source import Data
from sentlab.evaluation.intervals import Estimate
from sentlab.tables import formats
from sentlab.tables.table import MEASURED, Table
from sentlab.trials.evidence import Evidence
from sentlab.trials.results import Results
from sentlab.trials.trial import Trial
from sentlab.workbench import distributions, output, seen
from sentlab.workbench.own_pairs import OwnPairs
from sentlab.workbench.protocol import Protocol
from sentlab.workbench.steps import Options, audit_files

KIND, PAIRS = "evaluation", "pairs"
MULTILINGUAL = ("tatoeba", "xnli", "mining")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@dataclass
class Model:
    name: str
    folder: Path
    limits: dict[str, str] = field(default_factory=dict)  # by task: what its scores there must be read with


def choose_protocols(options: argparse.Namespace) -> dict[str, Protocol]:
    known = {name: make for study in parts("protocols").values() for name, make in study.PROTOCOLS.items()}
    usual = ["tatoeba"] if options.languages else [] if options.pairs else ["sts"]
    names = [one_of(name.lower(), known, "task") for name in options.tasks or usual]
    asked = [
        one_of(languages.long_code(x.lower()), ["eng", *languages.TATOEBA], "language")
        for x in options.languages
    ]
    if asked and not set(names) & set(MULTILINGUAL):
        raise InputError(f"--languages goes with the tasks {', '.join(MULTILINGUAL)}.")
    chosen = {name: known[name](list(dict.fromkeys(asked))) for name in names}
    if options.pairs:
        reading = "pairs", "text_a", "text_b", "label", "scale", "labels", "sheet", "header", "encoding"
        (found,) = audit_files(Options(**{name: getattr(options, name) for name in reading}))
        say("\n".join(found.lines()))
        chosen[PAIRS] = OwnPairs(found)
    return chosen


def find_models(given: list[str], where: str) -> list[Model]:
    """A folder goes by its name, as results get passed around, unless two would then share one."""
    given = list(dict.fromkeys(given))
    short = [Path(x).resolve().name if Path(x).expanduser().is_dir() else x.rpartition("/")[2] for x in given]
    models = []
    for model, name in zip(given, short, strict=True):
        folder = locate(Data(where).model(model))
        if is_cross_encoder(whole_model(folder)):
            raise InputError(
                f"{model} is a cross-encoder, which gives no vectors. `sentlab score` takes one."
            )
        models.append(Model(output.one_line(name if short.count(name) == 1 else model), folder))
    return models


def _limits(encoder: Remembered, model: Model, texts: list[str]) -> str:
    reader, trained = encoder.reader, seen.trained_texts(model.folder)
    counts = {
        "in its training pairs": sum(sentence_key(text) in trained for text in texts) if trained else 0,
        "mostly unknown to its tokenizer": sum(
            reader.unreadable(some).sum() for some in blocks(texts, CHUNK)
        ),
        f"cut to {reader.max_length} tokens": sum(reader(some)[1] for some in blocks(texts, CHUNK)),
    }
    said = [f"{count:,} {what}" for what, count in counts.items() if count]
    return f"This table's {len(texts):,} texts include {' and '.join(said)}." if said else ""


def _score(protocol: Protocol, name: str, encoder: Remembered | None, where: str) -> Evidence:
    trial = Trial(0, Data(where))
    rows = trial.perform(lambda trial: protocol.task.score(trial, encoder), {})
    return Evidence(
        {"arm": name, "seed": None, "sets": trial.sets, "shapes": trial.shapes, "data": trial.data.used}, rows
    )


def score_model(
    model: Model, protocols: dict[str, Protocol], texts: dict[str, list[str]], where: str, **prompts: Any
) -> dict[str, Evidence]:
    """The papers take cosines, with no prompts for searching. A user's pairs get the model's own ways."""
    own_way = Remembered(lib.load(model.folder, **prompts))
    papers_way = Remembered(own_way.encoder)
    papers_way.adopt(Usage())
    say(f"Scoring {model.name}")
    papers_way.prepare(text for task in protocols if task != PAIRS for text in texts[task])
    found = {}
    for task, protocol in protocols.items():
        encoder = own_way if task == PAIRS else papers_way
        model.limits[task] = _limits(encoder, model, texts[task])
        found[task] = _score(protocol, model.name, encoder, where)
    return found


def fill_table(task: str, protocol: Protocol, found: Results, models: list[Model], where: str) -> Table:
    table = replace(protocol.table(found), missing="")  # which is about our own rows
    if isinstance(protocol, OwnPairs):
        baseline = Results({protocol.baseline: [_score(protocol, protocol.baseline, None, where)]})
        protocol.add(table, baseline, protocol.baseline, protocol.baseline, "baseline")
    for model in models:
        remarks = seen.seen_sets(model.name, model.folder)
        protocol.add(table, found, model.name, model.name, MEASURED, model.limits[task], remarks)
    for model in models[1:]:
        protocol.add_difference(table, found, model.name, models[0].name)
    return table


def _figures(estimate: Estimate) -> dict[str, Any]:
    return {"score": round(estimate.value, 4), "interval": [round(estimate.low, 4), round(estimate.high, 4)]}


def facts(protocols: dict[str, Protocol], results: dict[str, Results]) -> dict[str, Any]:
    """What --json prints. A difference is a model's score less the first model's."""
    scores, differences = [], []
    for task, protocol in protocols.items():
        sets = {model: protocol.sets(results[task], model) for model in results[task]}
        first = next(iter(sets))
        for model, arms in sets.items():
            for name, arm in arms.items():
                about = {
                    "model": model,
                    "task": task,
                    "set": protocol.name_of(name),
                    "metric": protocol.metric,
                }
                count = {"n": len(arm.groups)}
                scores.append(about | _figures(arm.estimate()) | count)
                if model != first:
                    differences.append(about | {"against": first} | _figures(arm - sets[first][name]) | count)
    return {"scores": scores, "differences": differences}


def run(options: argparse.Namespace) -> int:
    protocols = choose_protocols(options)
    if options.output:
        output.check_folder(options.output)
        require_replaceable(options.output, KIND, "-o")
    where = location.choose(options.data, "laptop", offline=False)
    texts = {task: list(dict.fromkeys(one.task.texts(Data(where)))) for task, one in protocols.items()}
    for protocol in protocols.values():
        protocol.require(Data(where), say)
    models = find_models(options.models, where)

    prompts = {"query_prompt": options.query_prompt, "document_prompt": options.document_prompt}
    scored = {model.name: score_model(model, protocols, texts, where, **prompts) for model in models}
    results = {task: Results({name: [found[task]] for name, found in scored.items()}) for task in protocols}
    tables = [fill_table(task, one, results[task], models, where) for task, one in protocols.items()]
    summary = facts(protocols, results)

    width = shutil.get_terminal_size((180, 0)).columns
    print(
        "\n\n".join(formats.as_text(x, width) for x in tables),
        file=sys.stderr if options.json else sys.stdout,
    )
    if options.json:
        print(json.dumps(summary, indent=2))

    def write(root: Path) -> None:
        for table in tables:
            formats.write(table, root)
        write_json(root / "scores.json", summary)
        distributions.write(protocols, results, root)

    if options.output:
        save_folder(options.output, write, kind=KIND)
        say(f"The tables and the scores are in {options.output}.")
    return 0
