"""The README's table of results, from the committed runs: python -m lib.report.headlines"""

from pathlib import Path

from lib.course.claims import PAPERS, SBERT_TABLE_2
from lib.course.markdown import replace_marked, table
from lib.evaluation.verdicts import CONTRADICTED, INCONCLUSIVE, REPRODUCED
from lib.report.runs import find
from lib.report.scoreboard import results
from lib.report.site import tally

PAGES = {"S": "sbert", "A": "augsbert", "L": "laser", "F": "funnel"}
VERDICTS = (REPRODUCED, INCONCLUSIVE, CONTRADICTED)


def headlines(root: Path) -> str:
    runs = [run for run in find([root]) if run.record["profile"] != "quick"]
    board = results([run for run in runs if run.label == "laptop"])
    metrics = {(run.label, run.notebook[:2]): run.record["metrics"] for run in runs}
    sbert = metrics["paper_experiments-regression_seeds-1", "02"]["regression/bi-encoder"]
    students, laser = metrics["laptop", "03"], metrics["laptop", "05"]
    minutes = laser["training/the paper's loss/seconds"] / 60
    found = laser["tatoeba accuracy/the paper's loss"]
    gold, silver = students["test/gold only"], students["test/semantic"]
    theirs, speed = SBERT_TABLE_2["bi-encoder"], board["F2"][0].conditions[0].effect.value
    lines = {
        "S": f"at the paper's size, BERT-base scores {sbert:.1f} on STSb (the paper's is {theirs})",
        "A": f"silver pairs from semantic search lift a small student from {gold:.1f} to {silver:.1f}",
        "L": f"{minutes:.0f} minutes of its loss find {found:.0f}% of Tatoeba's es, de and fr translations",
        "F": f"B4-4-4 trains {speed:.1f}× as fast as twelve flat layers",
    }
    rows = [
        (f"[{name}](docs/{PAGES[letter]}.md)", *(tally(board, letter)[v] for v in VERDICTS), lines[letter])
        for letter, name in PAPERS.items()
    ]
    return table(("paper", *VERDICTS, "on two CPU cores"), rows)


if __name__ == "__main__":
    replace_marked(Path("README.md"), {"results": headlines(Path())})
