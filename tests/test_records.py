"""The committed reference runs."""

import json
import re
from pathlib import Path

from sentlab.core import record
from sentlab.core.claims import CLAIMS, EFFECTS
from sentlab.trials.verdicts import FEWEST_SEEDS

ROOT = Path(__file__).parents[1]


def test_committed_records_open_and_their_verdicts_follow_from_their_intervals():
    records = [record.read(path) for path in ROOT.glob("papermill_runs/*/*.json")]
    claims = [claim for result in records for claim in result["claims"]]
    assert {claim["id"] for claim in claims} >= set(CLAIMS)
    for claim in claims:
        if "provided" in claim and claim["provided"]["verdict"] != "reproduced":
            assert claim["verdict"] == "inconclusive"
            continue
        if claim["verdict"] == "inconclusive" and (claim.get("seeds") or FEWEST_SEEDS) < FEWEST_SEEDS:
            continue
        low, high = (end - claim["above"] for end in claim["interval"])
        assert claim["verdict"] == (
            "reproduced" if low > 0 else "contradicted" if high < 0 else "inconclusive"
        )
    assert not re.search(r'"/\w+/', json.dumps(records))


def test_the_papers_effects_match_the_committed_conditions():
    assert set(EFFECTS) == set(CLAIMS)
    for path in ROOT.glob("papermill_runs/laptop/*.json"):
        for claim in record.read(path)["claims"]:
            assert len(EFFECTS[claim["id"]]) == len(claim["conditions"]), claim["id"]
