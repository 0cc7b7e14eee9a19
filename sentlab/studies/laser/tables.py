"""The paper's tables, with our rows."""

from collections.abc import Mapping
from pathlib import Path

from lib.folders.pretrained import INCLUDED
from sentlab.evaluation.intervals import Arm, Suite, over_seeds
from sentlab.lesson.run import Run
from sentlab.studies.laser.lab import LONGER, PAPER_LOSS
from sentlab.studies.laser.protocols import PLANTED, Tatoeba
from sentlab.tables.published import published
from sentlab.tables.table import LATER, OURS
from sentlab.trials.results import Results
from sentlab.workbench.seen import seen_sets

SEARCH = "our search error"
SMALL = "A small model, trained and scored on short sentences of a few hundred common words."
ENCODERS = {
    PAPER_LOSS: "Lesson 05's main model, as the mean over its seeds.",
    LONGER: "The same after a longer run, with one seed.",
    INCLUDED.name: "The encoder that comes with sentlab: the same after a longer run, whitened, with one "
    "seed.",
}


def ready_made(successor: str) -> dict[str, dict[str, object]]:
    """The arms of the encoder that comes with sentlab, and a later one, on all of Tatoeba."""
    models = filter(None, [str(INCLUDED), successor])
    return {Path(model).name: {"task": Tatoeba().task, "model": model} for model in models}


def tables_1_and_9(run: Run, found: Results) -> None:
    protocol = Tatoeba()
    for number, more in (("1", [protocol.mean]), ("9", [])):
        table = published("laser", number)
        table.columns += more
        for arm in found:
            source = OURS if arm == INCLUDED.name else LATER
            protocol.add(table, found, arm, arm, source, seen=seen_sets(arm, INCLUDED))
        run.table(table)
    for arm in found:
        means = {way[2:]: line[protocol.mean].score for way, line in protocol.lines(found, arm).items()}
        run.log(f"mean Tatoeba error/{arm}", means)


def transfer(run: Run, number: str, found: Results, caveat: str) -> None:
    """Table 2 or 3."""
    table = published("laser", number)
    for arm, note in ENCODERS.items():
        if arm in found:
            scores = {x: found[arm, x] for x in table.columns if x in found.sets(arm)}
            items = f"It is tested on {len(found[arm, 'en'].groups):,} items a language."
            table.add(arm, scores, note=f"{note} {items} {caveat}".strip())
    run.table(table)


def table_4(run: Run, f1: Mapping[tuple[str, str], Mapping[str, Arm]], from_files: bool) -> None:
    """`f1` has each encoder and margin's arms, by language."""
    table, planted = (
        published("laser", "4"),
        PLANTED if from_files else "A stand-in, planted from held-out pairs.",
    )
    caveats = dict.fromkeys(table.columns, planted)
    if from_files:
        caveats["zh-en"] = "BUCC's sample, which is far smaller than its other splits."
    for arm, note in ENCODERS.items():
        for margin, name in (("absolute", "cosine"), ("ratio", "ratio margin")):
            scores = {f"{x}-en": one for x, one in f1.get((arm, margin), {}).items() if f"{x}-en" in caveats}
            if scores:
                table.add(f"{arm}, {name}", scores, note=note, caveats={x: caveats[x] for x in scores})
    run.table(table)


def ablation(run: Run, number: str, found: Results, names: Mapping[str, str]) -> None:
    """Table 5, 6 or 7. `names` has the paper's name for some of our arms."""
    table = published("laser", number)
    for arm in found:
        sets = found.sets(arm)
        searches = [found[arm, name] for name in sets if not name.startswith("XNLI")]
        scores: dict[str, Arm] = {SEARCH: Suite(Arm(1 - one.runs) for one in searches)}
        for column, name in (("XNLI-en", "XNLI, English"), ("XNLI-xx", "XNLI, others")):
            if name in sets:
                scores[column] = found[arm, name]
        table.add(names.get(arm, arm), scores, note=SMALL)
    run.table(table)


def table_8(run: Run, found: Results, languages: list[str]) -> None:
    table, count = published("laser", "8"), len(languages)
    table.columns[:0] = languages
    accuracy = found.logged(PAPER_LOSS, "mixed").reshape(-1, count, count)  # (seeds, premise, hypothesis)
    rows = dict(zip(languages, accuracy.swapaxes(0, 1), strict=True)) | {
        f"all {count}": accuracy.mean(axis=1)
    }
    for name, row in rows.items():
        scores = dict(zip(table.columns, map(over_seeds, [*row.T, row.mean(axis=1)]), strict=True))
        table.add(
            name, scores, note="Lesson 05's main model. These intervals cover its seeds, and not the items."
        )
    run.table(table, folded=True)
