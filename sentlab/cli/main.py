"""The `sentlab` command. Exit status: 0 done, 1 a notebook or a job failed, 2 bad arguments or input."""

import argparse
import importlib
import io
import os
import sys
import warnings
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from lib import __version__, launch
from lib.errors import InputError, JobFailed
from sentlab.runner import init
from sentlab.runner import jobs as runner
from sentlab.runner.parameters import PROFILES, typed
from sentlab.runner.seed import parse_seed
from sentlab.workbench import PROBES, STUDENT, TEACHER

MODEL = "a model's folder, or its name on the Hugging Face Hub"
INT8 = "encode in 8-bit integers on the CPU: faster, and slightly less exact"
# oneDNN keeps a compiled kernel for each size of batch, and a long file would fill 400 MB with them.
FEW_KERNELS = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64", "LRU_CACHE_CAPACITY": "64"}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def make_parser() -> Parser:
    parser = Parser(prog="sentlab", description="Learn and reproduce papers on sentence vectors.")
    parser.add_argument("--version", action="version", version=f"sentlab {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_run(commands)
    _add_course(commands)
    _add_improve(commands)
    _add_encode_and_search(commands)
    _add_mine(commands)
    return parser


def _add_run(commands: Any) -> None:
    run = commands.add_parser(
        "run",
        help="execute notebooks, and write their figures and records",
        description="Execute notebooks headlessly. An interrupted run continues when it is started again.",
        epilog="example: sentlab run 02 --profile laptop -p experiments regression,pooling -p seeds 3",
    )
    run.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="a number, a name or a path (default: all)"
    )
    run.add_argument(
        "--profile", choices=PROFILES, default="quick", help="the size of the run (default: quick)"
    )
    run.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter"
    )
    run.add_argument(
        "-y", action="append", default=[], metavar="YAML", help="set parameters, as 'name: value'"
    )
    run.add_argument(
        "--data",
        help="sample, hub or a data folder (default: $SENTLAB_DATA, else sample for quick and hub otherwise)",
    )
    run.add_argument(
        "--out",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="where papermill_runs/ and figures/ go (default: here)",
    )
    run.add_argument("--offline", action="store_true", help="use tiny random models, and no network")
    run.add_argument(
        "--processes", type=_count, default=1, metavar="N", help="train data-parallel, one on each GPU"
    )
    run.add_argument(
        "--seed", type=parse_seed, metavar="N", help="other random numbers, for pooling (default: 0)"
    )
    run.add_argument("--report", action="store_true", help="then build the report, in DIR/report")
    run.set_defaults(act=_run)


def _add_course(commands: Any) -> None:
    report = commands.add_parser(
        "report",
        help="build the scoreboard and a page for each finished run",
        description="Write a site that opens from disk. Runs that differ only in --seed are pooled.",
    )
    report.add_argument("folders", nargs="*", type=_path, metavar="DIR", help="with runs (default: here)")
    report.add_argument("--out", type=_path, default=Path("report"), metavar="DIR", help="(default: report)")
    report.set_defaults(act=lambda options: _report(options.folders or [Path()], options.out))
    fetch = commands.add_parser(
        "fetch",
        help="download a profile's data and models, for use with no network",
        description="Run it again to continue, or to check the files against their checksums.",
    )
    fetch.add_argument("--to", type=_path, required=True, metavar="DIR", help="later given as --data")
    fetch.add_argument("--profile", choices=PROFILES, default="laptop", help="(default: laptop)")
    fetch.set_defaults(act=_fetch)
    start = commands.add_parser("init", help="copy the notebooks into a folder of yours")
    start.add_argument("folder", type=_path, metavar="DIR")
    start.set_defaults(act=lambda options: init.run(options.folder))


def _add_improve(commands: Any) -> None:
    improve = commands.add_parser(
        "improve",
        help="train an encoder on your labelled pairs, and say whether it is better",
        description="Audit, split, train, judge and export. An interrupted run continues when started again.",
        epilog="example: sentlab improve pairs.xlsx --check",
    )
    add = improve.add_argument
    add(
        "pairs",
        metavar="PAIRS",
        type=_path,
        help="two texts and a label a row: CSV, TSV, XLSX, JSONL, Parquet",
    )
    add("--model", metavar="M", default=STUDENT, help=f"{MODEL} (default: %(default)s)")
    for flag in ("--text-a", "--text-b", "--label"):
        add(flag, metavar="C", help="a column's name, or its number from 1")
    add("--scale", metavar="LOW-HIGH", help="of the labels, such as 0-5")
    add("--labels", metavar="WORD=VALUE,...", help="what label words mean, such as bad=0,good=1")
    add("--sheet", metavar="NAME", help="of a workbook with several")
    add("--test", metavar="FILE", type=_path, help="your own test pairs, with the same columns")
    add(
        "--unlabelled", metavar="FILE", type=_path, help="more texts of your domain, for the teacher to label"
    )
    add("--teacher", metavar="M", default=TEACHER, help="a pair scorer (default: %(default)s)")
    add("--no-teacher", dest="teacher", action="store_const", const=None, help="train on your pairs alone")
    add("--out", metavar="DIR", type=_path, help="(default: the file's name with -improved)")
    add("--overwrite", action="store_true", help="replace an earlier result in DIR")
    add("--check", action="store_true", help="stop after the audit")
    add("--json", action="store_true", help="print one JSON object; all else goes to standard error")
    improve.set_defaults(act=partial(_work, "improve", "run"))


def _add_encode_and_search(commands: Any) -> None:
    texts = "a text a line, or a table: CSV, TSV, XLSX, JSONL, Parquet"
    encode = commands.add_parser("encode", help="write a vector for each text of a file, in order")
    encode.add_argument("model", metavar="MODEL", help=MODEL)
    encode.add_argument("file", metavar="FILE", type=_path, help=texts)
    encode.add_argument("-o", "--output", metavar="OUT.npy", type=_path, required=True)
    encode.add_argument("--overwrite", action="store_true", help="replace OUT.npy if it exists")
    search = commands.add_parser("search", help="print cosine, row and text of each query's nearest texts")
    search.add_argument("model", metavar="MODEL", help=MODEL)
    search.add_argument("corpus", metavar="CORPUS", type=_path, help=texts)
    search.add_argument("queries", metavar="QUERY", nargs="+")
    search.add_argument("-k", type=_count, default=5, metavar="N", help="results for each query (default: 5)")
    for name, command in (("encode", encode), ("search", search)):
        command.add_argument("--column", metavar="C", help="a column's name, or its number from 1")
        command.add_argument("--sheet", metavar="NAME", help="of a workbook with several")
        command.add_argument("--int8", action="store_true", help=INT8)
        command.set_defaults(act=partial(_work, "vectors", name))


def _add_mine(commands: Any) -> None:
    mine = commands.add_parser(
        "mine",
        help="find the sentences of two files that translate each other",
        description="Write score, source text and target text for each pair found, best first.",
        epilog="example: sentlab mine paraphrase-multilingual-MiniLM-L12-v2 news.de news.en -o pairs.tsv",
    )
    mine.add_argument("model", metavar="MODEL", help=MODEL)
    mine.add_argument("source", metavar="SOURCE", type=_path, help="a sentence a line, or id<TAB>sentence")
    mine.add_argument("target", metavar="TARGET", type=_path, help="the same, in the other language")
    mine.add_argument("-o", "--output", metavar="OUT.tsv", type=_path, required=True)
    mine.add_argument("--overwrite", action="store_true", help="replace OUT.tsv if it exists")
    for flag, choices in {
        "--margin": ("ratio", "distance", "absolute"),
        "--retrieval": ("max", "forward", "backward", "intersection"),
        "--format": ("auto", "text", "bucc"),
    }.items():
        mine.add_argument(flag, choices=choices, default=choices[0], help=f"(default: {choices[0]})")
    mine.add_argument("-k", type=_count, default=4, help="neighbours that set the margin (default: 4)")
    mine.add_argument("--int8", action="store_true", help=INT8)
    mine.add_argument("--approximate", action="store_true", help="search a faiss index, and print its recall")
    mine.add_argument("--probes", type=_count, metavar="N", help=f"its cells to search (default: {PROBES})")
    cut = mine.add_mutually_exclusive_group()
    cut.add_argument("--threshold", type=_number, help="the lowest score to keep (default: keep all)")
    cut.add_argument(
        "--gold", type=_path, metavar="FILE", help="true pairs, to tune a threshold and score it"
    )
    mine.set_defaults(act=partial(_work, "mine", "run"))


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number above 0, not {text!r}")
    return int(text)


def _number(text: str) -> float:
    try:
        return float(typed("it", text, "float"))
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error).rstrip(".")) from None


def _parameters(options: argparse.Namespace) -> dict[str, Any]:
    import yaml

    given: dict[str, Any] = {}
    for text in options.y:
        try:
            values = yaml.load(text, yaml.BaseLoader)  # all text: the notebook's types decide what it means
        except yaml.YAMLError:
            values = None
        if not isinstance(values, dict):
            raise InputError(f"-y takes YAML of the form 'name: value', not {text!r}.")
        given |= values
    return given | dict(options.p)


def _run(options: argparse.Namespace) -> int:
    jobs = runner.plan(
        options.notebooks, options.profile, _parameters(options), options.data, options.offline, options.seed
    )
    out = options.out.expanduser()
    status = runner.run(jobs, out, options.processes)
    if options.report and any(out.glob("papermill_runs/*/*.json")):
        _report([out], out / "report")
    return status


def _report(folders: list[Path], out: Path) -> int:
    from sentlab.report.site import build

    print(f"The report is {build(folders, out).resolve()}")
    return 0


def _fetch(options: argparse.Namespace) -> int:
    from sentlab.runner import fetch

    return fetch.run(options.to, options.profile)


def _join() -> None:
    from lib.engine import processes

    processes.join()


def _work(module: str, function: str, options: argparse.Namespace) -> int:
    """Imported only now, so that --help and a mistyped flag answer at once."""
    warnings.showwarning = lambda message, *_, **__: print(f"sentlab: {message}", file=sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the user's script
        sys.stdout.reconfigure(errors="replace")
    if launch.count() > 1:
        _join()
    return int(getattr(importlib.import_module(f"sentlab.workbench.{module}"), function)(options))


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # Before parsing, because under a launcher only the first process gets that far.
    if arguments and arguments[0] in ("encode", "search", "mine"):
        for name, value in FEW_KERNELS.items():
            os.environ.setdefault(name, value)
    try:
        if launch.rank() > 0:  # whatever the command, the first process will say what to do
            _join()
        options = make_parser().parse_args(arguments)
        return int(options.act(options))
    except InputError as error:
        print(f"sentlab: {error}", file=sys.stderr)
        return 2
    except JobFailed as error:
        print(f"sentlab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("sentlab: interrupted. Run the same command to continue.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
