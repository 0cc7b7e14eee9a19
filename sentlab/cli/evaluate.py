"""The command that scores any encoder on the papers' protocols."""

from functools import partial
from typing import Any

from sentlab.cli.arguments import add_prompts, path
from sentlab.cli.own_files import MODEL, work
from sentlab.cli.own_pairs import add_labels, add_reading


def _names(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()] or [text]


def add_command(commands: Any) -> None:
    evaluate = commands.add_parser(
        "evaluate",
        help="put your models into the papers' tables",
        description="Score encoders on the papers' protocols, and print each paper's table with their rows "
        "added. An interrupted run continues when it is started again.",
        epilog="example: sentlab evaluate all-MiniLM-L6-v2 my-model --tasks sts,senteval -o tables",
    )
    add = evaluate.add_argument
    add("models", metavar="MODEL", nargs="+", help=f"{MODEL}. Each further one is compared with the first")
    add(
        "--tasks",
        type=_names,
        metavar="sts,senteval,tatoeba,xnli,mining",
        help="(default: sts, or tatoeba with --languages, or none with --pairs)",
    )
    add("--languages", type=_names, default=[], metavar="de,sw,...", help="(default: all in the data)")
    add("--data", help="hub, sample or a data folder (default: $SENTLAB_DATA, else hub)")
    add("--json", action="store_true", help="print one JSON object; all else goes to standard error")
    add("-o", "--output", metavar="DIR", type=path, help="write CSV, LaTeX, Markdown and each item's score")
    own = evaluate.add_argument_group("your own pairs")
    own.add_argument("--pairs", metavar="FILE", type=path, help="two texts a row, with or without a label")
    add_reading(own)
    add_labels(own)
    add_prompts(own)
    evaluate.set_defaults(act=partial(work, "evaluate", "run"))
