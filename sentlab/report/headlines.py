"""The tables of results in the README and docs, from the records: python -m sentlab.report.headlines"""

import textwrap
from pathlib import Path
from types import ModuleType

from sentlab.core import record
from sentlab.core.claims import CLAIMS, PAPERS, STUDIES
from sentlab.core.markdown import table
from sentlab.report import scores, wording
from sentlab.report.blocks import replace_marked
from sentlab.report.findings import Finding
from sentlab.report.runs import Finished, gather
from sentlab.report.scoreboard import NOT_JUDGED, STANDINGS, Result, results, tally
from sentlab.trials.verdicts import CONTRADICTED, INCONCLUSIVE, REPRODUCED, Condition

VERDICTS = (REPRODUCED, INCONCLUSIVE, CONTRADICTED)
EARLIER = (
    "† The record has no count of seeds, and an arm with one seed could borrow another's spread, so the "
    "interval may be too narrow."
)
Board = dict[str, list[Result]]


def _headline(study: ModuleType, metrics: dict[tuple[str, str], dict[str, float]], board: Board) -> str:
    """Empty if a run that it quotes is missing."""
    effects = {claim: found[0].conditions[0].effect.value for claim, found in board.items() if found}
    try:
        return str(study.headline(metrics, effects))
    except KeyError:
        return ""


def for_terminal(replays: list[Path]) -> str:
    """The verdicts and the headline of each paper, from these records."""
    runs = [Finished("laptop", path, record.read(path)) for path in replays]
    board, metrics = results(runs), {("laptop", run.notebook[:2]): run.record["metrics"] for run in runs}
    lines = []
    for letter, study in zip(PAPERS, STUDIES.values(), strict=True):
        counts = tally(board, letter)
        if verdicts := ", ".join(f"{counts[name]} {name}" for name in VERDICTS if counts[name]):
            lines.append(f"{study.PAPER}: {verdicts}.\n")
            if headline := _headline(study, metrics, board):
                sentence = f"{headline[0].upper()}{headline[1:]}."
                lines.append(textwrap.fill(sentence, 100, initial_indent="  ", subsequent_indent="  ") + "\n")
    return "".join(lines)


def _headlines(runs: list[Finished], board: Board) -> str:
    metrics = {(run.label, run.notebook[:2]): run.record["metrics"] for run in runs}
    counts = [tally(board, letter) for letter in PAPERS]
    columns = [name for name in STANDINGS if name in VERDICTS or any(count[name] for count in counts)]
    rows = []
    for count, (folder, study) in zip(counts, STUDIES.items(), strict=True):
        headline = _headline(study, metrics, board)
        rows.append((f"[{study.PAPER}](docs/{folder}.md)", *(count[name] for name in columns), headline))
    earlier = sum(any(one.earlier for result in found for one in result.each) for found in board.values())
    text = table(("paper", *columns, "on two CPU cores"), rows)
    if earlier:
        text += f"\n\nThe intervals behind {earlier} of these verdicts may be too narrow."
        text += " Each page marks them †."
    return text


def _cells(condition: Condition, lead: str = "") -> list[str]:
    needs = f", above {wording.bar(condition)}" if condition.above or lead else ""
    ours = f"{wording.ours(condition)} {wording.interval(condition)}".strip()
    return [lead + condition.name + needs, ours, "" if lead else wording.theirs(condition)]


def _rows(found: Finding) -> list[list[str]]:
    lines = [_cells(condition) for condition in found.conditions]
    if found.provided:
        lines.append(_cells(found.provided, "gate: "))
    remarks = [wording.verdict(found)]
    if not found.fair:
        remarks.append("gate not met")
    if found.attempt > 1:
        remarks.append(f"attempt {found.attempt}")
    if not found.blind:
        remarks.append("not blind")
    seeds = "†" if found.earlier else str(found.seeds or "nothing trained")
    first = [f"**{found.id}** {CLAIMS[found.id]}", *lines[0], ", ".join(remarks), seeds]
    return [first, *(["", *line, "", ""] for line in lines[1:])]


def _verdicts(claims: list[str], board: Board) -> str:
    rows, earlier = [], False
    for claim in claims:
        findings = [found for result in board[claim] for found in result.shown]
        earlier |= any(found.earlier for found in findings)
        unjudged = [f"**{claim}** {CLAIMS[claim]}", "", "", "", NOT_JUDGED, ""]
        rows += [row for found in findings for row in _rows(found)] or [unjudged]
    text = table(("claim", "condition", "ours", "the paper's", "verdict", "seeds"), rows)
    return f"{text}\n\n{EARLIER}" if earlier else text


def tables(root: Path) -> dict[Path, dict[str, str]]:
    """What each page's marked blocks should hold. The pages' paths begin with `root`."""
    runs = [run for run in gather([root / "papermill_runs"]).runs if run.record["profile"] != "quick"]
    board = results([run for run in runs if run.label == "laptop"])
    records = {run.notebook[:2]: run.record for run in runs if run.label == "laptop"}
    pages = {root / "README.md": {"table 1": scores.leading(records), "results": _headlines(runs, board)}}
    pages[root / "docs" / "tables.md"] = {"coverage": scores.coverage(records)}
    for folder, study in STUDIES.items():
        verdicts = _verdicts(list(study.CLAIMS), board)
        pages[root / "docs" / f"{folder}.md"] = {"verdicts": verdicts, **scores.blocks(folder, records)}
    return pages


if __name__ == "__main__":
    for page, blocks in tables(Path()).items():
        replace_marked(page, blocks)
