"""The commands for a user's own texts: encode, search and mine."""

import argparse
import importlib
import io
import os
import re
import sys
import warnings
from functools import partial
from typing import Any

from lib import launch
from lib.errors import InputError
from sentlab.cli.arguments import add_prompts, count, number, path
from sentlab.workbench import PROBES

MODEL = "a model's folder, or its name on the Hugging Face Hub"
INT8 = "encode in 8-bit integers on the CPU: faster, and slightly less exact"
ENCODING = "of the text files, such as utf-8 or cp1250 (default: detected)"
HEADER = "the number of the row that names the columns, or none (default: detected)"


def add_commands(commands: Any) -> None:
    _add_encode_and_search(commands)
    _add_mine(commands)


def _add_encode_and_search(commands: Any) -> None:
    texts = "a text a line, or a table: CSV, TSV, XLSX, JSONL, Parquet"
    encode = commands.add_parser("encode", help="write a vector for each text of a file, in order")
    encode.add_argument("model", metavar="MODEL", help=MODEL)
    encode.add_argument("file", metavar="FILE", type=path, help=texts)
    encode.add_argument("-o", "--output", metavar="OUT.npy", type=path, required=True)
    encode.add_argument("--overwrite", action="store_true", help="replace OUT.npy if it exists")
    encode.add_argument("--role", choices=("query", "document"), help="apply the model's prompt for these")
    search = commands.add_parser("search", help="print score, row and text of each query's nearest texts")
    search.add_argument("model", metavar="MODEL", help=MODEL)
    search.add_argument("corpus", metavar="CORPUS", type=path, help=texts)
    search.add_argument("queries", metavar="QUERY", nargs="+")
    search.add_argument("-k", type=count, default=5, metavar="N", help="results for each query (default: 5)")
    search.add_argument("--whole-row", action="store_true", help="print every cell of a table's row")
    for name, command in (("encode", encode), ("search", search)):
        command.add_argument("--column", metavar="C", help="a column's name, or its number from 1")
        command.add_argument("--sheet", metavar="NAME", help="of a workbook with several")
        command.add_argument("--header", metavar="ROW", help=HEADER)
        command.add_argument("--encoding", metavar="NAME", help=ENCODING)
        command.add_argument("--int8", action="store_true", help=INT8)
        add_prompts(command)
        command.set_defaults(act=partial(work, "vectors", name))


def _add_mine(commands: Any) -> None:
    mine = commands.add_parser(
        "mine",
        help="find the sentences of two files that translate each other",
        description="Write score, source text and target text for each likely pair, best first. "
        "For the prompts, SOURCE holds the queries and TARGET the documents.",
        epilog="example: sentlab mine paraphrase-multilingual-MiniLM-L12-v2 news.de news.en -o pairs.tsv",
    )
    mine.add_argument("model", metavar="MODEL", help=MODEL)
    mine.add_argument("source", metavar="SOURCE", type=path, help="a sentence a line, or id<TAB>sentence")
    mine.add_argument("target", metavar="TARGET", type=path, help="the same, in the other language")
    mine.add_argument(
        "-o", "--output", metavar="OUT", type=path, required=True, help="such as pairs.tsv or pairs.csv"
    )
    mine.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")
    for flag, choices in {
        "--margin": ("ratio", "distance", "absolute"),
        "--retrieval": ("max", "forward", "backward", "intersection"),
        "--format": ("auto", "text", "bucc"),
    }.items():
        mine.add_argument(flag, choices=choices, default=choices[0], help=f"(default: {choices[0]})")
    mine.add_argument("--encoding", metavar="NAME", help=ENCODING)
    mine.add_argument("--target-encoding", metavar="NAME", help="of TARGET, if it differs from --encoding")
    mine.add_argument("-k", type=count, default=4, help="neighbours that set the margin (default: 4)")
    mine.add_argument("--line-numbers", action="store_true", help="add each text's line number to its row")
    mine.add_argument("--int8", action="store_true", help=INT8)
    mine.add_argument("--approximate", action="store_true", help="search a faiss index, and print its recall")
    mine.add_argument("--probes", type=count, metavar="N", help=f"its cells to search (default: {PROBES})")
    add_prompts(mine)
    cut = mine.add_mutually_exclusive_group()
    cut.add_argument("--threshold", type=number, help="the lowest score to keep (default: estimated)")
    cut.add_argument("--all", action="store_true", help="keep every pair, however low its score")
    cut.add_argument("--gold", type=path, metavar="FILE", help="true pairs, to tune a threshold and score it")
    mine.set_defaults(act=partial(work, "mine", "run"))


def join() -> None:
    from lib.engine import processes

    processes.join()


def work(module: str, function: str, options: argparse.Namespace) -> int:
    """Imported only now, so that --help and a mistyped flag answer at once."""
    warnings.showwarning = lambda message, *_, **__: print(f"sentlab: {message}", file=sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the user's script
        sys.stdout.reconfigure(errors="replace")
    if launch.count() > 1:
        join()
    try:
        status = int(getattr(importlib.import_module(f"sentlab.workbench.{module}"), function)(options))
    except Exception as error:  # safetensors and tokenizers write in Rust, and raise no OSError
        if isinstance(error, InputError) or not (code := re.search(r"\(os error (\d+)\)", str(error))):
            raise
        raise OSError(int(code[1]), os.strerror(int(code[1]))) from error
    sys.stdout.flush()  # results may be redirected to a full disk
    return status
