"""`sentlab sweep`: one notebook with several values of one parameter, compared on dev."""

from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd

from lib.errors import InputError
from lib.files import write_bytes
from sentlab.core import record
from sentlab.core.markdown import table
from sentlab.core.request import Request
from sentlab.data import location
from sentlab.readers.formulas import guard
from sentlab.runner import stored
from sentlab.runner.execution import require_writable, run_one
from sentlab.runner.plan import Job
from sentlab.trials.results import scores_of

DEV = "dev/"  # begins the metrics that hold the dev score of each training run outside a trial


def _dev_scores(saved: Path) -> pd.DataFrame:
    """Test scores are left out: choosing among them would spoil them."""
    result: dict[str, Any] = record.read(saved.with_suffix(".json"))
    scores = scores_of(stored.trials_of(saved.parent, result)).query("split == 'dev'")
    rows = [(f"{row.experiment}: {row.arm}, {row.set}", row.seed, row.score) for row in scores.itertuples()]
    for name, score in result["metrics"].items():
        series, _, seed = name.removeprefix(DEV).partition(", seed ")
        if name.startswith(DEV):
            rows.append((series, int(seed) if seed.isdecimal() else pd.NA, score))
    return pd.DataFrame(rows, columns=["series", "seed", "score"])


def run(runs: dict[str, Job], parameter: str, out: Path, request: Request) -> int:
    require_writable(out)
    found, status = [], 0
    for value, job in runs.items():
        outcome = run_one(job, out, request)
        status = status or outcome.status
        if not outcome.status:
            if (scores := _dev_scores(outcome.paths[0])).empty:
                raise InputError(
                    f"{job.notebook.stem} gave no dev scores here, so there is nothing to compare."
                )
            found.append(scores.assign(value=value))
    if not found:
        return status
    tidy = pd.concat(found, ignore_index=True)[["value", "series", "seed", "score"]]
    cells = tidy.groupby(["series", "value"], sort=False)["score"].agg(
        lambda s: f"{s.mean():.2f}" + (f" ± {s.std():.2f} ({len(s)} seeds)" if len(s) > 1 else "")
    )
    values = list(tidy["value"].unique())
    rows = [[series, *(cells.get((series, v), "") for v in values)] for series in tidy["series"].unique()]
    print("\n" + table(["dev score", *(f"{parameter} = {value}" for value in values)], rows))

    matplotlib.use("agg")
    from sentlab.lesson import plots
    from sentlab.lesson.figures import mark_as_trial_run, picture

    figure, stem = plots.sweep(tidy, parameter, "dev score"), f"{job.notebook.stem}-{job.profile}-{parameter}"
    if (on_sample := location.kind_of(job.data) == "sample") or job.parameters.get("offline"):
        mark_as_trial_run(figure, on_sample)
    for kind in request.figures:
        write_bytes(out / "sweeps" / f"{stem}.{kind}", picture(figure, kind))
    safe = tidy.assign(series=tidy["series"].map(guard))
    write_bytes(out / "sweeps" / f"{stem}.csv", safe.to_csv(index=False).encode())
    print(f"\nThe table and the plot are {out / 'sweeps' / stem}.csv and .{request.figures[0]}")
    return status
