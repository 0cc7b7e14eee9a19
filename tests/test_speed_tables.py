import json
import runpy
from pathlib import Path
from types import SimpleNamespace

from sentlab.report.blocks import outdated

tables = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "tables.py")))


def test_the_page_shows_the_records():
    assert outdated(tables.PAGE, tables.blocks()) == []


def test_the_range_spans_every_processor(tmp_path):
    for model, ratio in enumerate([2.0, 1.25, 3.0]):
        machine = {"processor": "Chip", "family": 6, "model": model, "instructions": "AVX2", "threads": 2}
        row = {"ratio": ratio, "target": 1.5, "rate": ratio, "peer_rate": 1, "peer": "peer", "unit": "texts"}
        part = {"commit": None, "hardware": machine, "rows": {"encoding STSb, MiniLM": row}}
        (tmp_path / f"{model}.json").write_text(json.dumps({"encoding": part}))
    blocks = tables.blocks(tmp_path)
    assert "| **1.25** (Chip 6/1, AVX2) | **3.00** (Chip 6/2, AVX2) | 3 |" in blocks["range"]
    assert "| 1.25 texts | 1: peer | **1.25** |  |" in blocks["ratios"]
