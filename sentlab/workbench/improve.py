"""`sentlab improve`: from a file of pairs to a judged encoder. torch loads only after the audit."""

import argparse
import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import lib
from lib.errors import InputError
from sentlab.readers.pairs import read_pair_file
from sentlab.readers.texts import read_all_texts
from sentlab.runner.seed import chosen_seed
from sentlab.workbench import output
from sentlab.workbench.audit import Audit, audit, data_facts
from sentlab.workbench.split import Split, make_split

Say = Callable[[str], None]


def _audits(options: argparse.Namespace, say: Say) -> list[Audit]:
    read = partial(read_pair_file, text_a=options.text_a, text_b=options.text_b, label=options.label)
    audits = [audit(read(options.pairs, scale=options.scale, labels=options.labels, sheet=options.sheet))]
    if options.test:
        audits.append(audit(read(options.test, scale=audits[0].file.scale, labels=options.labels)))
    for found in audits:
        counts = found.histogram()
        bars = {name: "#" * round(40 * count / max(1, *counts.values())) for name, count in counts.items()}
        say("\n".join([*found.lines(), *(f"{name:>14} {counts[name]:>7,} {bars[name]}" for name in bars)]))
    audits[0].require()
    if options.test:
        audits[1].require(pairs=20, others=2)
        if audits[0].binary and not audits[1].binary:
            raise InputError(f"{options.pairs} has yes/no labels, but {options.test} has graded ones.")
    return audits


def _minutes(seconds: float) -> str:
    return "a minute" if seconds < 90 else f"{seconds / 60:,.0f} minutes"


def _contest(
    options: argparse.Namespace, audits: list[Audit], split: Split, unlabelled: list[str], say: Say
) -> dict[str, Any]:
    from lib.engine.device import set_run_seed
    from sentlab.workbench.contest import Contest
    from sentlab.workbench.judging import GOLD, SILVER, TEACHER, UNTOUCHED, Board
    from sentlab.workbench.results import Result, short_name

    set_run_seed(chosen_seed())
    binary, silver = audits[0].binary, None
    notes: list[str] = []
    contest, board = Contest(split, binary, options.model, options.teacher, unlabelled), Board(split, binary)
    least, most = map(_minutes, contest.estimate())
    say(
        f"This should take about {least}"
        + f", or {most} if the teacher earns its place" * (least != most)
        + "."
    )

    def enter(name: str, model: Any) -> Any:
        board.enter(name, partial(contest.scores, model))
        say(f"{name}: {board.dev(name):.1f} on dev")
        return model

    students = {UNTOUCHED: enter(UNTOUCHED, lib.load(options.model))}
    students[GOLD] = enter(GOLD, contest.train_student())
    if options.teacher:
        teacher = enter(TEACHER, contest.train_teacher())
        if not (notes := board.against_silver()):
            silver = contest.silver(students[board.winner()], teacher)
            students[SILVER] = enter(SILVER, contest.train_student(silver))
        if unlabelled:
            used = 0 if silver is None else len(contest.unlabelled)
            notes.append(f"{used:,} of the {len(unlabelled):,} unlabelled texts were used.")
    names = short_name(options.model), options.teacher and short_name(options.teacher)
    result = Result(audits, board, *names, silver, notes)
    output.check_result(options.out, options.overwrite)  # another run may have finished meanwhile
    result.save(options.out, students[result.verdict.keep])
    say("\n".join(["", board.table().to_string(), "", str(result.verdict), *result.notes]))
    say(f"The model is in {options.out / 'model'}, and the report is {options.out / 'report.html'}.")
    return result.facts()


def run(options: argparse.Namespace) -> int:
    say = partial(print, file=sys.stderr if options.json else sys.stdout, flush=True)
    options.out = options.out or Path(f"{options.pairs.name.partition('.')[0]}-improved")
    if options.unlabelled and not options.teacher:
        raise InputError("--unlabelled needs a teacher to label its texts, so leave out --no-teacher.")
    if not options.check:
        output.check_result(options.out, options.overwrite)
    audits = _audits(options, say)
    split = make_split(audits[0].pairs, audits[1].pairs if options.test else None)
    say("\n".join(split.lines()))
    unlabelled = read_all_texts(options.unlabelled) if options.unlabelled else []
    if unlabelled:
        say(f"{options.unlabelled.name}: {len(unlabelled):,} distinct unlabelled texts.")
    facts = data_facts(audits, split) if options.check else _contest(options, audits, split, unlabelled, say)
    if options.json:
        print(json.dumps(facts, indent=2))
    return 0
