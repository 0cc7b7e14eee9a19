"""Runs as a student would hand them in."""

import json

import nbformat


def hand_in(folder, effect, seed=0, source="x = 1", outputs=(), **parameters):
    """A run of a notebook that judges S4, with an interval of ± 2, most of it due to the seed."""
    outcome = {"effect": effect, "interval": [effect - 2, effect + 2], "above": 0, "seed_error": 1}
    claim = {"id": "S4", "verdict": "", "scale": "<b>tiny</b>", "conditions": [{"name": "gain", **outcome}]}
    record = {
        "format": 1,
        "notebook": "mine",
        "profile": "laptop",
        "parameters": {"seed": seed, **parameters},
    }
    record |= {"data": {}, "hardware": {}, "seconds": 60, "metrics": {}, "claims": [claim | outcome]}
    (run := folder / "papermill_runs/laptop").mkdir(parents=True)
    (run / "mine.json").write_text(json.dumps(record))
    cell = nbformat.v4.new_code_cell(source, outputs=list(outputs))
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), run / "mine.ipynb")
    return folder


def hand_in_new(folder, effect, seed=0, seeds=3, profile="laptop", code="a", **parameters):
    """The same in format 2, with an interval of ± 2 of which the items' part is ± 0.5."""
    path = hand_in(folder, effect, seed, **parameters) / "papermill_runs/laptop/mine.json"
    record = json.loads(path.read_text())
    record |= {"format": 2, "profile": profile, "replay": profile == "reference", "code": code}
    record |= {"commit": None, "trials": []}
    (claim,) = record["claims"]
    claim |= {"seeds": seeds, "blind": False, "timing": False}
    claim["conditions"][0] |= {"seeds": seeds, "seed_error": 0.45 * (seeds > 1), "paper": 9.5}
    claim["conditions"][0] |= {"item_interval": [effect - 0.5, effect + 0.5]}
    path.write_text(json.dumps(record))
    return path.parent.rename(path.parent.with_name(profile))
