"""The record of speed.py as the tables of docs/performance.md."""

import statistics
from pathlib import Path
from typing import Any

from sentlab.report.markdown import replace_marked, table

MATRIX_TARGET = 0.9


def _rows(record: dict[str, Any], *parts: str) -> dict[str, Any]:
    return {
        name: row for part in parts or record for name, row in record.get(part, {}).get("rows", {}).items()
    }


def _missed(row: dict[str, Any]) -> bool:
    return bool(row["ratio"] < row["target"] or row.get("share_of_matrix_rate", 1) < MATRIX_TARGET)


def _contests(record: dict[str, Any]) -> dict[str, str]:
    contests = {name: row for name, row in _rows(record).items() if "ratio" in row}
    ratios = [
        (
            name,
            f"{row['rate']:,.4g} {row['unit']}",
            f"{row['peer_rate']:,.4g}: {row['peer']}",
            f"**{row['ratio']:.2f}**",
            f"{row['target']}" + " (missed)" * (row["ratio"] < row["target"]),
            f"{row['share_of_matrix_rate']:.0%} of {row['matrix_gflops']:.0f} GFLOPS"
            if "matrix_gflops" in row
            else "",
        )
        for name, row in contests.items()
    ]
    profiles = [
        (name, ", ".join(f"{kind} {share:.0f}%" for kind, share in row["profile"].items() if share >= 2))
        for name, row in contests.items()
        if _missed(row) and "profile" in row
    ]
    int8 = [
        (
            name,
            f"{score:.2f}",
            f"{row['cosine_to_fp32'].get(name, 1):.4f}",
            f"{_rate(row, name):,.0f}" if name != "fp32" else "",
        )
        for row in _rows(record, "int8").values()
        for name, score in row["stsb"].items()
    ]
    return {
        "ratios": table(("work", "ours, a second", "the peer", "ratio", "target", "matrix rate"), ratios),
        "profiles": table(("work", "where our time goes"), profiles),
        "int8": table(("", "STSb test", "mean cosine to the fp32 vector", "texts a second"), int8),
    }


def _rate(row: dict[str, Any], name: str) -> float:
    return row["items"] / statistics.median(row["seconds"][name])


def _hours(flops: float) -> str:
    hours = flops / 1e14 / 3_600
    return "under 0.1" if hours < 0.1 else f"{float(f'{hours:.1g}'):,g}"


def _others(record: dict[str, Any]) -> dict[str, str]:
    streaming = [
        (name, f"{r['seconds']}", f"{r['peak_mb']:,}") for name, r in _rows(record, "streaming").items()
    ]
    approximate = [
        (name, f"{r['seconds']:.0f}", *(f"{r.get(key, 1):.1%}" for key in ("nearest", "four", "pairs")))
        for name, r in _rows(record, "approximate").items()
    ]
    models = [
        (
            name,
            f"{r['parameters'] / 1e6:,.0f} million",
            f"{r['flops_per_token'] / 1e6:,.0f} million",
            r["batch"],
            f"{r['seconds']:.1f}",
        )
        for name, r in _rows(record, "full_size").items()
    ]
    costs = [
        (notebook, work, f"{flops:.0e}".replace("e+", "e"), _hours(flops))
        for r in _rows(record, "full_size").values()
        for notebook, work, flops in r["estimates"]
    ]
    return {
        "streaming": table(("file", "seconds", "peak memory (MB)"), streaming),
        "approximate": table(
            ("search", "seconds", "nearest found", "4 nearest found", "same pairs mined"), approximate
        ),
        "full size": table(
            ("model", "parameters", "FLOPs to train on a token", "batch here", "seconds a step"), models
        ),
        "costs": table(("notebook", "what dominates", "FLOPs", "hours at 100 TFLOPS"), sorted(costs)),
    }


def update(page: Path, record: dict[str, Any]) -> None:
    machines = {
        "{cores} cores of an {processor} ({instructions})".format(**part["hardware"])
        for part in record.values()
    }
    hardware = f"Measured in fp32, unless a row says otherwise, on {' and on '.join(sorted(machines))}."
    replace_marked(page, {"hardware": hardware, **_contests(record), **_others(record)})
