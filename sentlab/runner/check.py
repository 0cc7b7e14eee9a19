"""`sentlab check`: does the code still give the committed results, and does a fresh run agree with them?"""

import random
import sys
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lib.errors import InputError
from sentlab.core import markdown, reference
from sentlab.core.kinds import one_of
from sentlab.core.notebooks import find
from sentlab.core.places import cache_folder
from sentlab.core.profiles import NOT_THE_DESIGN, REFERENCE
from sentlab.core.request import Request
from sentlab.data import location
from sentlab.report.blocks import outdated
from sentlab.report.headlines import tables
from sentlab.runner import jobs, stored
from sentlab.runner.execution import run_one
from sentlab.runner.plan import Job, plan
from sentlab.runner.survey import Survey, survey
from sentlab.trials import drift, evidence
from sentlab.trials.drift import ACCEPTED, DIFFERS, OK, REMARK, STALE, Finding

MACHINE = ("processor", "instructions", "device", "precision", "threads")
UNSEEN = (
    "not seen without --data: whether the data sets are the recorded ones, and any change to the rows that "
    "shows only at full size"
)


def _notebook(name: str) -> str:
    """The copy beside the reference's papermill_runs/ if there is one, as in a folder of one's own."""
    copies = (folder / f"{name}.ipynb" for folder in (reference.root() / "notebooks", reference.root()))
    return str(next((path for path in copies if path.is_file()), name))


def _chosen(names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The reference's records of these notebooks, or of all."""
    committed = stored.records(reference.folder())
    if folders := [name for name in names if Path(name).suffix != ".ipynb" and len(Path(name).parts) > 1]:
        raise InputError(f"There is no folder {folders[0]!r}.")
    stems = [name if name in committed else find(name).stem for name in names]
    return {name: committed[one_of(name, committed, "recorded notebook")] for name in stems} or committed


def _by_reason(arms: list[dict[str, Any]], key: str) -> str:
    """The arms are quoted, since a name may hold a comma."""
    parts = []
    for reason in dict.fromkeys(arm[key] for arm in arms):
        names = ", ".join(f'"{arm["arm"]}"' for arm in arms if arm[key] == reason)
        parts.append(f"{names}: {reason}")
    return "; ".join(parts)


def _findings(name: str, found: Survey, committed: dict[str, Any]) -> Iterator[Finding]:
    experiments = list(dict.fromkeys(arm["experiment"] for arm in found.arms))
    for experiment in experiments:
        arms = [arm for arm in found.arms if arm["experiment"] == experiment]
        if carried := [arm for arm in arms if arm["carried"]]:
            yield Finding(name, experiment, ACCEPTED, _by_reason(carried, "carried"))
        if stale := [arm for arm in arms if arm["missing"]]:
            yield Finding(name, experiment, STALE, _by_reason(stale, "why"))
    if found.arms and not any(arm["missing"] for arm in found.arms):
        count = sum(arm["done"] for arm in found.arms)
        yield Finding(name, "trials", OK, f"{count} in {', '.join(experiments)}")
    if unseen := sorted({model for arm in found.arms for model in arm["unseen_models"]}):
        yield Finding(name, "models", REMARK, f"not seen, with no network and no copy: {', '.join(unseen)}")
    for note in found.record["data"]["notes"] if found.record else []:
        if note.startswith(reference.LEFT_OUT):
            yield Finding(name, "sections", REMARK, note)
    if found.record is None:
        yield Finding(name, "replay", DIFFERS, found.failure)
    elif moved := list(drift.replayed(found.record, committed)):
        more = f"; and {len(moved) - 1} more" if len(moved) > 1 else ""
        yield Finding(name, "replay", DIFFERS, moved[0] + more)
    else:
        counts = f"{len(committed['metrics'])} figures and {len(committed['claims'])} verdicts as recorded"
        yield Finding(name, "replay", OK, counts)


def checkout(names: Sequence[str], data: str | None, accept: str = "") -> Iterator[Finding]:
    """With `data`, the rows are verified too. `accept` is the reason to carry evidence across an edit."""
    if data and location.kind_of(location.resolve(data)) == "sample":
        raise InputError("The rows can be verified only on real data: give hub or a data folder.")
    committed = _chosen(names)
    recorded = [name for name, result in committed.items() if result.get("trials")]
    planned = []
    for name in recorded:
        stored.trials_of(reference.folder(), committed[name])  # damage is bad input, not drift
        planned += plan([_notebook(name)], REFERENCE, {}, data or "sample", offline=False, seed=0)
    request = Request(check=True, check_rows=bool(data), accept=accept)
    with tempfile.TemporaryDirectory(prefix="sentlab-") as scratch:

        def replay(job: Job) -> Survey:
            print(f"Checking {job.notebook.stem}\n", end="", file=sys.stderr, flush=True)
            return survey(job, request, cache_folder() if accept else Path(scratch))

        surveys = jobs.side_by_side(replay, planned)
    for name, found in zip(recorded, surveys, strict=True):
        yield from _findings(name, found, committed[name])
    if without := [name for name in committed if name not in recorded]:
        yield Finding(", ".join(name.partition("_")[0] for name in without), "", REMARK, "no evidence yet")
    if not data:
        yield Finding("all", "rows", REMARK, UNSEEN)
    if not names and reference.root() == reference.PACKAGE.resolve().parent:
        yield _docs(reference.root())


def _docs(root: Path) -> Finding:
    pages = [page for page, blocks in tables(root).items() if outdated(page, blocks)]
    if not pages:
        return Finding("docs", "tables", OK, "as the records give them")
    names = ", ".join(page.relative_to(root).as_posix() for page in pages)
    return Finding("docs", "tables", DIFFERS, f"{names}: run python -m sentlab.report.headlines")


def fresh_run(run: Path, against: Path) -> Iterator[Finding]:
    new, old, compared = stored.records(run), stored.records(against), False
    for name, result in new.items():
        if name not in old:
            yield Finding(name, "", REMARK, f"not in {against.name}")
            continue
        if _is_trial_run(result) != _is_trial_run(old[name]):
            raise InputError(f"One run of {name} used stand-in data or models, so the two can't be compared.")
        ours, theirs = result["parameters"], old[name]["parameters"]
        other = [
            key
            for key in ours
            if key not in (*NOT_THE_DESIGN, "offline") and ours[key] != theirs.get(key, ours[key])
        ]
        if other:
            detail = "; ".join(f"{key} is {ours[key]}, was {theirs[key]}" for key in other)
            yield Finding(name, "parameters", REMARK, detail)
        found = list(drift.claims(result, old[name]))
        trials = stored.trials_of(run, result), stored.trials_of(against, old[name])
        found += drift.scores(*trials) if all(trials) else []
        yield from found or [Finding(name, "", REMARK, "no scores or claims in common")]
        compared |= bool(found)
    if not compared:
        raise InputError(f"{run} and {against} have no finished experiment or claim in common.")


def _is_trial_run(result: dict[str, Any]) -> bool:
    offline = result["parameters"].get("offline") and not result.get("replay")
    return bool(offline or result["data"].get("source") == "sample")


def retrained(count: int, names: Sequence[str], data: str | None) -> Iterator[Finding]:
    """From an empty cache. Trials that only time something are not drawn."""
    results = _chosen(names).values()
    committed = [trial for result in results for trial in stored.trials_of(reference.folder(), result)]
    if not (scored := [trial for trial in committed if trial.facts["sets"]]):
        raise InputError(f"{reference.folder()} holds no evidence with scores.")
    drawn = random.sample(scored, min(count, len(scored)))
    with tempfile.TemporaryDirectory(prefix="sentlab-") as scratch:
        out, cache = Path(scratch), {"SENTLAB_CACHE": str(Path(scratch, "cache"))}
        for name in sorted({trial.facts["notebook"] for trial in drawn}):
            ours = [trial for trial in drawn if trial.facts["notebook"] == name]
            (job,) = plan([_notebook(name)], REFERENCE, {}, data, offline=False, seed=0)
            request = Request(out=scratch, retrain=[trial.file for trial in ours])
            outcome = run_one(replace(job, environment=cache), out, request)
            for trial in ours:
                path = out / "papermill_runs" / REFERENCE / "evidence" / trial.file
                if path.exists():
                    yield _held_against(evidence.read(path), trial, committed)
                elif outcome.status == 2:
                    raise InputError(outcome.failure)
                else:
                    yield Finding(
                        name, trial.facts["experiment"], STALE, outcome.failure or "see sentlab check"
                    )


def _held_against(new: evidence.Evidence, old: evidence.Evidence, others: list[evidence.Evidence]) -> Finding:
    facts = old.facts
    if new.facts["data"].keys() != facts["data"].keys() or any(
        new.facts["data"][label]["fingerprint"] != about["fingerprint"]
        for label, about in facts["data"].items()
    ):
        print(f"sentlab: the data is not row for row that of {facts['arm']}'s evidence.", file=sys.stderr)
    (found,) = drift.scores([new], [old])
    machines = [{key: trial.facts["hardware"][key] for key in MACHINE} for trial in (new, old)]
    if found.result != OK and machines[0] != machines[1]:  # other rounding is like another seed
        (found,) = drift.scores([new], others)
    seed = "" if facts["seed"] is None else f", seed {facts['seed']}"
    return found._replace(what=f"{facts['experiment']}: {facts['arm']}{seed}")


def report(findings: list[Finding]) -> int:
    """A Markdown table, for a terminal or a pull request."""
    rows = []
    for where, what, result, detail in findings:
        marked = f"**{result}**" if result in (DIFFERS, STALE) else result
        rows.append([where, what, marked, textwrap.shorten(detail, 400, placeholder=" ...")])
    print(markdown.table(("where", "what", "result", "detail"), rows))
    failed = sum(finding.result in (DIFFERS, STALE) for finding in findings)
    print(f"\n{failed} of these do not hold." if failed else "\nAll holds.")
    if any(finding.result == STALE for finding in findings):
        print(
            "If the edit changes nothing, `sentlab check --accept REASON --data D` keeps the evidence.\n"
            "If the change is meant, commit it, and `sentlab run NOTEBOOK --record` trains the stale trials."
        )
    return int(failed > 0)
