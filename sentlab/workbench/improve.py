"""`sentlab improve`: from a file of pairs to a judged encoder."""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import Any

from sentlab.core.seed import chosen_seed
from sentlab.readers.texts import read_distinct_texts
from sentlab.workbench import output
from sentlab.workbench.audit import data_facts
from sentlab.workbench.steps import Options, audit_files, split_pairs


def improve(options: Options, say: Callable[[str], None] = print) -> dict[str, Any]:
    """Take every step, and return what metrics.json holds. With `check`, just the audit and the split."""
    folder = options.folder
    if not options.check:
        output.check_result(folder, options.overwrite)

    # Read.
    audits = audit_files(options)
    for found in audits:
        say("\n".join([*found.lines(), *found.bars()]))
    unlabelled: list[str] = []
    if file := options.unlabelled:
        unlabelled, remarks = read_distinct_texts(file, options.encoding)
        say(f"{file.name}: {len(unlabelled):,} distinct unlabelled texts; {'; '.join(remarks)}.")

    # Split.
    split = split_pairs(options, audits)
    say("\n".join([*split.lines(), *split.warnings]))
    if options.check:
        return data_facts(audits, split)

    # Train. Only now is torch loaded, so that a check, or a fault in the file, takes seconds.
    from lib.engine.device import set_run_seed
    from sentlab.workbench.rivals import Rivals

    set_run_seed(chosen_seed())
    rivals = Rivals(options, audits, split, unlabelled, say=say)
    say(duration(*rivals.estimate()))
    rivals.train_on_gold()
    rivals.train_with_silver()

    # Judge.
    result = rivals.judge()

    # Write.
    rivals.save(result)
    say("\n".join(["", result.board.table().to_string(), "", str(result.verdict), *result.notes]))
    say(f"The model is in {folder / 'model'}, and the report is {folder / 'report.html'}.")
    return result.facts()


def duration(least: float, most: float) -> str:
    shortest, longest = ("a minute" if s < 90 else f"{s / 60:,.0f} minutes" for s in (least, most))
    if shortest == longest:
        return f"This should take about {shortest}."
    return f"This should take about {shortest}, or {longest} if the teacher goes on to label new pairs."


def run(arguments: argparse.Namespace) -> int:
    """The command line's entry."""
    options = Options(**{field.name: getattr(arguments, field.name) for field in fields(Options)})
    facts = improve(options, partial(print, file=sys.stderr if arguments.json else sys.stdout, flush=True))
    if arguments.json:
        print(json.dumps(facts, indent=2))
    return 0
