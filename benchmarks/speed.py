"""Every figure of docs/performance.md's tables, side by side with its peer.

    python benchmarks/speed.py [--data FOLDER] [--int8-python PATH] [--only PART ...]

Both sides get the same weights, texts and threads, and their outputs are compared before they are timed.
The record is updated after each part, and the tables are then written from it.
"""

import argparse
import json
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import full_size
import growth
import inference
import learning
import tables
from contest import Row

from lib.files import write_json
from sentlab.data.source import Data
from sentlab.runner.record import hardware, versions

RECORD = Path(__file__).with_name("speed.json")
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
Part = Callable[[Data, int], Iterator[tuple[str, Row]]]


def parts(int8_python: str) -> dict[str, Part]:
    return {
        "encoding": inference.encoding,
        "int8": partial(inference.int8, python=int8_python),
        "training": learning.bi_encoder,
        "labelling": inference.labelling,
        "mining": inference.mining,
        "funnel": learning.funnel,
        "laser": learning.laser,
        "streaming": growth.streaming,
        "approximate": growth.approximate,
        "full_size": full_size.steps,
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", default=os.environ.get("SENTLAB_DATA", "hub"), help="hub or a data folder")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=parts(""), help="measure these, and keep the others")
    parser.add_argument("--int8-python", help="an interpreter that has sentence-transformers[onnx,openvino]")
    parser.add_argument(
        "--out", type=Path, default=RECORD, help="another record, which leaves the docs alone"
    )
    options = parser.parse_args()
    os.environ["SENTLAB_DEVICE"] = "cpu"
    warnings.filterwarnings("ignore", ".*truncated")
    record = json.loads(options.out.read_bytes()) if options.only and options.out.exists() else {}
    for name, measure in parts(options.int8_python).items():
        if name not in (options.only or [name]):
            continue
        if name == "int8" and not options.int8_python:
            print("int8 is left out: its peer needs --int8-python.", file=sys.stderr)
            continue
        found = dict(measure(Data(options.data), options.rounds))
        libraries = versions("sentence-transformers", "faiss-cpu", "onnxruntime")
        record[name] = {"hardware": hardware(), "versions": libraries, "rows": found}
        print(json.dumps(found, indent=2, ensure_ascii=False), flush=True)
        write_json(options.out, {part: record[part] for part in parts("") if part in record})
    if options.out.resolve() == RECORD.resolve():
        tables.update(PAGE, json.loads(RECORD.read_bytes()))


if __name__ == "__main__":
    main()
