"""The commands for a user's own pairs: improve and score."""

import argparse
from functools import partial
from typing import Any

from sentlab.cli.arguments import add_prompts, path
from sentlab.cli.own_files import ENCODING, HEADER, MODEL, work
from sentlab.workbench import STUDENT, TEACHER


def add_commands(commands: Any) -> None:
    _add_improve(commands)
    _add_score(commands)


def _add_pairs(command: argparse.ArgumentParser) -> None:
    """The file of pairs, and the flags that say how to read its texts."""
    command.add_argument(
        "pairs",
        metavar="PAIRS",
        type=path,
        help="two texts a row, with or without a label: CSV, TSV, XLSX, JSONL, Parquet",
    )
    add_reading(command)


def add_reading(command: Any) -> None:
    add = command.add_argument
    add("--text-a", metavar="C", help="the first texts or questions: a column's name, or its number from 1")
    add("--text-b", metavar="C", help="the second texts or answers")
    add("--sheet", metavar="NAME", help="of a workbook with several")
    add("--header", metavar="ROW", help=HEADER)
    add("--encoding", metavar="NAME", help=ENCODING)


def add_labels(command: Any) -> None:
    add = command.add_argument
    add("--label", metavar="C", help="the labels, or none if every pair is a match")
    add("--scale", metavar="LOW-HIGH", help="of the labels, such as 0-5")
    add("--labels", metavar="WORD=VALUE,...", help="what label words mean, such as bad=0,good=1")


def _add_improve(commands: Any) -> None:
    improve = commands.add_parser(
        "improve",
        help="train an encoder on your pairs, and say whether it is better",
        description="Audit, split, train, judge and export. An interrupted run continues when started again.",
        epilog="example: sentlab improve pairs.xlsx --check",
    )
    add = improve.add_argument
    _add_pairs(improve)
    add("--model", metavar="M", default=STUDENT, help=f"{MODEL} (default: %(default)s)")
    add_labels(improve)
    add(
        "--group",
        metavar="C",
        help="pairs with one value here, such as a topic, stay on one side of the split",
    )
    add("--test", metavar="FILE", type=path, help="your own test pairs, with the same columns")
    add("--unlabelled", metavar="FILE", type=path, help="more texts of your domain, for a teacher to label")
    add(
        "--teacher", metavar="M", nargs="?", const=TEACHER, help="add silver pairs from it (alone: %(const)s)"
    )
    add("--no-teacher", dest="teacher", action="store_const", const="", help="the default: your pairs alone")
    add("--all-layers", action="store_true", help="freeze no layer: slower, and it may gain more")
    add("--train-on-all", action="store_true", help="after a gain, train the winner on all the pairs too")
    add("--out", metavar="DIR", type=path, help="(default: the file's name with -improved)")
    add("--overwrite", action="store_true", help="replace an earlier result in DIR")
    add("--check", action="store_true", help="stop after the audit")
    add("--json", action="store_true", help="print one JSON object; all else goes to standard error")
    add_prompts(improve)
    improve.set_defaults(act=partial(work, "improve", "run"))


def _add_score(commands: Any) -> None:
    score = commands.add_parser(
        "score",
        help="write a file of pairs again, with a model's score for each",
        description="Write the file's own rows and columns, with a column of scores added.",
        epilog="example: sentlab score pairs-improved new-pairs.xlsx -o scored.csv",
    )
    add = score.add_argument
    add("model", metavar="MODEL", help=f"a sentence encoder or a cross-encoder: {MODEL}")
    _add_pairs(score)
    add(
        "-o", "--output", metavar="OUT.csv", type=path, required=True, help="or .tsv, .xlsx, .jsonl, .parquet"
    )
    add("--overwrite", action="store_true", help="replace OUT.csv if it exists")
    add_prompts(score)
    score.set_defaults(act=partial(work, "score", "run"))
