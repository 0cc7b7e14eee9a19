"""The README's table of results, from the committed runs: python -m sentlab.report.headlines"""

from pathlib import Path

from sentlab.report.markdown import replace_marked, table
from sentlab.report.runs import find
from sentlab.report.scoreboard import results
from sentlab.report.site import tally
from sentlab.studies.registry import PAPERS, STUDIES
from sentlab.trials.verdicts import CONTRADICTED, INCONCLUSIVE, REPRODUCED

VERDICTS = (REPRODUCED, INCONCLUSIVE, CONTRADICTED)


def headlines(root: Path) -> str:
    runs = [run for run in find([root]) if run.record["profile"] != "quick"]
    board = results([run for run in runs if run.label == "laptop"])
    metrics = {(run.label, run.notebook[:2]): run.record["metrics"] for run in runs}
    effects = {claim: found[0].conditions[0].effect.value for claim, found in board.items() if found}
    rows = [
        (
            f"[{study.PAPER}](docs/{folder}.md)",
            *(tally(board, letter)[verdict] for verdict in VERDICTS),
            study.headline(metrics, effects),
        )
        for letter, (folder, study) in zip(PAPERS, STUDIES.items(), strict=True)
    ]
    return table(("paper", *VERDICTS, "on two CPU cores"), rows)


if __name__ == "__main__":
    replace_marked(Path("README.md"), {"results": headlines(Path())})
