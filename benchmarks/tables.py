"""The records of speed.py, one for each processor, as the tables of docs/performance.md.

python benchmarks/tables.py    # writes them again, and measures nothing
"""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sentlab.core.markdown import table
from sentlab.report.blocks import replace_marked

RECORDS = Path(__file__).with_name("records")
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
SAMPLING = Path(__file__).with_name("sampling.json")
RANGES = {  # by the start of a row's name
    "encoding short texts": "encoding STSb",
    "encoding long texts": "encoding IMDB",
    "training a bi-encoder": "training on STSb",
}
Records = dict[str, dict[str, Any]]  # by file name


def label(machine: dict[str, Any]) -> str:
    generation = f" {machine['family']}/{machine['model']}" if "family" in machine else ""
    return f"{machine['processor']}{generation}, {machine['instructions']}"


def _rows(records: Records, *parts: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each row's name, processor and figures, with the processors of one name together."""
    found: dict[str, dict[str, list[Any]]] = {}
    for record in sorted(records.values(), key=len, reverse=True):  # the fullest one sets the order
        for name, part in record.items():
            for work, row in part["rows"].items() if name in (parts or record) else ():
                found.setdefault(name, {}).setdefault(work, []).append((work, label(part["hardware"]), row))
    return (entry for part in found.values() for entries in part.values() for entry in entries)


def _hardware(records: Records) -> str:
    lines = []
    for file, record in records.items():
        measured: dict[tuple[str, int, str], list[str]] = {}
        for name, part in record.items():
            key = label(part["hardware"]), part["hardware"]["threads"], part["commit"] or "unknown"
            measured.setdefault(key, []).append(name)
        lines += [
            (f"[{machine}](../benchmarks/{RECORDS.name}/{file})", threads, commit, ", ".join(names))
            for (machine, threads, commit), names in measured.items()
        ]
    return table(("processor", "threads", "commit", "parts"), lines)


def _ranges(records: Records) -> str:
    lines = []
    for work, start in RANGES.items():
        if found := [(machine, row) for name, machine, row in _rows(records) if name.startswith(start)]:
            ratios = sorted((row["ratio"], machine) for machine, row in found)
            ends = (f"**{ratio:.2f}** ({machine})" for ratio, machine in (ratios[0], ratios[-1]))
            lines.append((work, *ends, len({machine for machine, _ in found})))
    return table(("against sentence-transformers", "lowest", "highest", "processors"), lines)


def _contests(records: Records) -> dict[str, str]:
    contests = [entry for entry in _rows(records) if "ratio" in entry[2]]
    ratios = [
        (
            name,
            machine,
            f"{row['rate']:,.4g} {row['unit']}",
            f"{row['peer_rate']:,.4g}: {row['peer'].replace('the baseline checkout', 'the first release')}",
            f"**{row['ratio']:.2f}**",
            f"{row['share_of_matrix_rate']:.0%} of {row['matrix_gflops']:.0f} GFLOPS"
            if "matrix_gflops" in row
            else "",
        )
        for name, machine, row in contests
    ]
    profiles = [
        (
            name,
            machine,
            ", ".join(f"{kind} {share:.0f}%" for kind, share in row["profile"].items() if share >= 2),
        )
        for name, machine, row in contests
        if "profile" in row
    ]
    int8 = [
        (
            name,
            machine,
            f"{score:.2f}",
            f"{row['cosine_to_fp32'].get(name, 1):.4f}",
            f"{_rate(row, name):,.0f}" if name != "fp32" else "",
        )
        for _, machine, row in _rows(records, "int8")
        for name, score in row["stsb"].items()
    ]
    return {
        "ratios": table(("work", "processor", "ours, a second", "the peer", "ratio", "matrix rate"), ratios),
        "profiles": table(("work", "processor", "where our time goes"), profiles),
        "int8": table(
            ("", "processor", "STSb test", "mean cosine to the fp32 vector", "texts a second"), int8
        ),
    }


def _rate(row: dict[str, Any], name: str) -> float:
    return row["items"] / statistics.median(row["seconds"][name])


def _hours(flops: float) -> str:
    hours = flops / 1e14 / 3_600
    return "under 0.1" if hours < 0.1 else f"{float(f'{hours:.1g}'):,g}"


def _others(records: Records) -> dict[str, str]:
    frozen = [
        (name, machine, f"{r['stored_mb']:,}", f"{r['peak_mb']:,}")
        for name, machine, r in _rows(records, "frozen")
        if "peak_mb" in r
    ]
    streaming = [
        (name, machine, r["seconds"], f"{r['peak_mb']:,}") for name, machine, r in _rows(records, "streaming")
    ]
    approximate = [
        (
            name,
            machine,
            f"{r['seconds']:.0f}",
            *(f"{r.get(key, 1):.1%}" for key in ("nearest", "four", "pairs")),
        )
        for name, machine, r in _rows(records, "approximate")
    ]
    models = [
        (
            name,
            f"{r['parameters'] / 1e6:,.0f} million",
            f"{r['flops_per_token'] / 1e6:,.0f} million",
            r["batch"],
            machine,
            f"{r['seconds']:.1f}",
        )
        for name, machine, r in _rows(records, "full_size")
    ]
    costs = {
        (notebook, work, f"{flops:.0e}".replace("e+", "e"), _hours(flops))
        for *_, r in _rows(records, "full_size")
        for notebook, work, flops in r["estimates"]
    }
    return {
        "frozen": table(("trained on", "processor", "states on disk (MB)", "peak memory (MB)"), frozen),
        "streaming": table(("file", "processor", "seconds", "peak memory (MB)"), streaming),
        "approximate": table(
            ("search", "processor", "seconds", "nearest found", "4 nearest found", "same pairs mined"),
            approximate,
        ),
        "full size": table(
            ("model", "parameters", "FLOPs to train on a token", "batch here", "processor", "seconds a step"),
            models,
        ),
        "costs": table(("notebook", "what dominates", "FLOPs", "hours at 100 TFLOPS"), sorted(costs)),
    }


def _sampling() -> str:
    record = json.loads(SAMPLING.read_bytes())
    lines = [
        (name, label(record["hardware"]), f"{r['pairs']:,}", r["seconds"], f"{r['peak_memory_mb']:,}")
        for name, r in ((name, record[name]) for name in ("BM25", "semantic"))
    ]
    return table(("sampler", "processor", "pairs", "seconds", "peak memory (MB)"), lines)


def blocks(folder: Path = RECORDS) -> dict[str, str]:
    records = {path.name: json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))}
    return {
        "hardware": _hardware(records),
        "range": _ranges(records),
        **_contests(records),
        **_others(records),
        "sampling": _sampling(),
    }


def update() -> None:
    replace_marked(PAGE, blocks())


if __name__ == "__main__":
    update()
