"""Every figure of docs/performance.md's tables, side by side with its peer.

    python benchmarks/speed.py [--data FOLDER] [--int8-python PATH] [--baseline FOLDER] [--only PART ...]

Both sides get the same weights, texts and threads, and their outputs are compared before they are timed.
This processor's record is updated after each part, and the tables are then written from all the records.
"""

import argparse
import json
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import evaluating
import frozen
import full_size
import growth
import inference
import learning
import side_by_side
import small_funnel
import steps
import tables
from contest import ROOT, Row, commit_of

from lib.files import write_json
from sentlab.core.provenance import hardware, versions
from sentlab.data.source import Data

Part = Callable[[Data, int], Iterator[tuple[str, Row]]]


def parts(int8_python: str, baseline: Path = ROOT) -> dict[str, Part]:
    return {
        "encoding": inference.encoding,
        "evaluate": evaluating.seven_sets,
        "int8": partial(inference.int8, python=int8_python),
        "training": learning.bi_encoder,
        "frozen": frozen.frozen,
        "steps": partial(steps.steps, baseline=baseline),
        "labelling": inference.labelling,
        "mining": inference.mining,
        "funnel": learning.funnel,
        "small_funnel": small_funnel.step,
        "laser": learning.laser,
        "jobs": side_by_side.trials,
        "streaming": growth.streaming,
        "approximate": growth.approximate,
        "full_size": full_size.steps,
    }


def processor() -> dict[str, Any]:
    """A virtual machine may call every generation "AMD EPYC", so family and model tell them apart."""
    info = Path("/proc/cpuinfo")
    found = dict(
        re.findall(r"^(cpu family|model)\s*: (\d+)$", info.read_text() if info.exists() else "", re.M)
    )
    return hardware() | {name.removeprefix("cpu "): int(number) for name, number in found.items()}


def record_of(machine: dict[str, Any]) -> Path:
    name = re.sub(r"\((r|tm)\)|@ \S+", "", tables.label(machine).lower())
    return tables.RECORDS / f"{'-'.join(re.findall('[a-z0-9]+', name))}.json"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", default=os.environ.get("SENTLAB_DATA", "hub"), help="hub or a data folder")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=parts(""), help="measure these, and keep the others")
    parser.add_argument("--int8-python", help="an interpreter that has sentence-transformers[onnx,openvino]")
    parser.add_argument("--baseline", type=Path, help="an earlier checkout, against which steps are timed")
    parser.add_argument("--out", type=Path, help="another record, which leaves the docs alone")
    options = parser.parse_args()
    if options.baseline and not (options.baseline / "lib" / "__init__.py").is_file():
        parser.error(f"{options.baseline} is not a checkout of sentlab.")
    os.environ["SENTLAB_DEVICE"] = "cpu"
    warnings.filterwarnings("ignore", ".*truncated")
    machine, commit = processor(), commit_of(ROOT)
    out = options.out or record_of(machine)
    record = json.loads(out.read_bytes()) if out.exists() else {}
    needs = {"int8": ("--int8-python", options.int8_python), "steps": ("--baseline", options.baseline)}
    for name, measure in parts(options.int8_python, options.baseline).items():
        if name not in (options.only or [name]):
            continue
        if name in needs and not needs[name][1]:
            print(f"{name} is left out: its peer needs {needs[name][0]}.", file=sys.stderr)
            continue
        found = dict(measure(Data(options.data), options.rounds))
        libraries = versions("sentence-transformers", "faiss-cpu", "onnxruntime")
        record[name] = {"commit": commit, "hardware": machine, "versions": libraries, "rows": found}
        print(json.dumps(found, indent=2, ensure_ascii=False), flush=True)
        write_json(out, {part: record[part] for part in parts("") if part in record})
    if not options.out:
        tables.update()


if __name__ == "__main__":
    main()
