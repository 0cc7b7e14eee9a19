"""The commands that run the notebooks and work with their results. Each imports its work only when called."""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from lib.errors import InputError
from sentlab.cli import fetch
from sentlab.cli.arguments import count, path
from sentlab.core import record, reference
from sentlab.core.kinds import one_of
from sentlab.core.profiles import REFERENCE, SIZES
from sentlab.core.request import FIGURE_FORMATS, Request
from sentlab.core.seed import parse_seed
from sentlab.data import location
from sentlab.runner import init, jobs, recording
from sentlab.runner.plan import Job, plan

RUN = "a run's folder, such as papermill_runs/laptop"


def add_commands(commands: Any) -> None:
    _add_run(commands)
    _add_evidence(commands)
    _add_course(commands)


def _add_run(commands: Any) -> None:
    run = commands.add_parser(
        "run",
        help="execute notebooks, and write their figures and records",
        description="Execute notebooks headlessly. An interrupted run continues when it is started again.",
        epilog="example: sentlab run 02 --profile laptop -p experiments regression,pooling -p seeds 3",
    )
    run.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="a number, a name or a path (default: all)"
    )
    sweep = commands.add_parser(
        "sweep",
        help="run a notebook with several values of a parameter, and compare them on dev",
        epilog="example: sentlab sweep 01 --over layers 1,2,6 --profile laptop -p experiments raw",
    )
    sweep.add_argument("notebook", metavar="NOTEBOOK", help="a number, a name or a path")
    sweep.add_argument("--over", nargs=2, required=True, metavar=("NAME", "V1,V2"), help="and its values")
    run.add_argument("--profile", choices=(REFERENCE, *SIZES), help="(default: reference, which replays)")
    sweep.add_argument("--profile", choices=SIZES, default="quick", help="(default: quick)")
    for command in (run, sweep):
        add = command.add_argument
        add("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter")
        add("-y", action="append", default=[], metavar="YAML", help="set parameters, as 'name: value'")
        add(
            "--data",
            help="sample, hub or a data folder (default: $SENTLAB_DATA, else the profile's)",
        )
        add("--out", type=path, default=Path(), metavar="DIR", help="for all that it writes (default: here)")
        add("--offline", action="store_true", help="use tiny random models, and no network")
        add(
            "--jobs", type=count, metavar="N", help="trials side by side (default: as cores and memory allow)"
        )
        add("--figures", type=_formats, default=["png"], metavar="png,svg,pdf", help="(default: png)")
        add("--seed", type=parse_seed, metavar="N", help="other random numbers, for pooling (default: 0)")
    add = run.add_argument
    add("--processes", type=count, default=1, metavar="N", help="train data-parallel, one on each GPU")
    add("--minutes", type=count, metavar="N", help="stop after so long; the same command continues")
    add("--dry-run", action="store_true", help="say what is done, and the time, memory and downloads left")
    add("--report", action="store_true", help="then build DIR/report, as a replay of all lessons does anyway")
    add("--record", action="store_true", help="train what the committed reference lacks, and replace it")
    run.set_defaults(act=_run)
    sweep.set_defaults(act=_sweep)


def _add_evidence(commands: Any) -> None:
    check = commands.add_parser(
        "check",
        help="fail if a result has drifted from the committed reference",
        description="Hold the reference's trials against today's code, or a RUN against the reference. "
        "Exit status: 0 all holds, 1 a difference, 2 bad input.",
    )
    add = check.add_argument
    add("what", nargs="*", metavar="NOTEBOOK | RUN", help=f"only these lessons; or {RUN}")
    add("--data", help="hub or a data folder, on which to verify the rows too")
    add("--against", type=path, metavar="REF", help="with a RUN: another run (default: the reference)")
    how = check.add_mutually_exclusive_group()
    how.add_argument("--retrain", type=count, metavar="N", help="run N trials again, drawn at random")
    how.add_argument(
        "--accept", metavar="REASON", help="keep the evidence across an edit that changes nothing"
    )
    check.set_defaults(act=_check)
    export = commands.add_parser("export", help="write a run's scores and curves, and the papers' tables")
    export.add_argument("run", type=path, metavar="RUN", help=RUN)
    export.add_argument("-o", "--output", type=path, required=True, metavar="DIR")
    export.add_argument("--items", action="store_true", help="each test item's outcome too, which is large")
    export.set_defaults(act=_export)
    cache = commands.add_parser("cache", help="list the cache, or prune it")
    cache.add_argument(
        "--prune", metavar="RULE", help="30d: unused that long; 5GB: down to that size; or all"
    )
    cache.set_defaults(act=_cache)


def _add_course(commands: Any) -> None:
    report = commands.add_parser(
        "report",
        help="build the scoreboard and a page for each finished run",
        description="Write a site that opens from disk. Runs that differ only in --seed are pooled.",
    )
    report.add_argument("folders", nargs="*", type=path, metavar="DIR", help="with runs (default: here)")
    report.add_argument("--out", type=path, metavar="DIR", help="(default: report, or DIR-report for a DIR)")
    report.set_defaults(act=_report_on_folders)
    fetch.add_command(commands)
    start = commands.add_parser("init", help="copy the notebooks into a folder of yours")
    start.add_argument("folder", type=path, metavar="DIR")
    start.add_argument("--no-solutions", action="store_true", help="leave out the exercises' solutions")
    start.set_defaults(act=lambda options: init.run(options.folder, solutions=not options.no_solutions))


def _formats(text: str) -> list[str]:
    return [one_of(part.strip().lower(), FIGURE_FORMATS, "figure format") for part in text.split(",")]


def _parameters(options: argparse.Namespace) -> dict[str, Any]:
    import yaml

    given: dict[str, Any] = {}
    for text in options.y:
        try:
            values = yaml.load(text, yaml.BaseLoader)  # all text: the notebook's types decide what it means
        except yaml.YAMLError:
            values = None
        if not isinstance(values, dict):
            raise InputError(f"-y takes YAML of the form 'name: value', not {text!r}.")
        given |= values
    return given | dict(options.p)


def _plan(options: argparse.Namespace, notebooks: list[str], **more: str) -> list[Job]:
    given = _parameters(options) | more
    return plan(notebooks, options.profile, given, options.data, options.offline, options.seed, options.out)


def _run(options: argparse.Namespace) -> int:
    trees = _prepare_to_record(options) if options.record else {}
    options.profile = options.profile or REFERENCE
    planned, out = _plan(options, options.notebooks), options.out
    if options.processes > 1 and (options.jobs or 1) > 1:
        raise InputError("--processes shares one trial and --jobs runs several. Choose one.")
    if options.dry_run:
        from sentlab.runner import dry_run

        return dry_run.run(planned, out)
    if options.minutes:
        planned = [replace(job, deadline=time.monotonic() + 60 * options.minutes) for job in planned]
    request = Request(jobs=options.jobs, figures=options.figures, trees=trees)
    outcomes = jobs.run(planned, out, options.processes, request)
    finished = [outcome.paths[0] for outcome in outcomes if not outcome.status]
    replayed = [notebook for notebook in finished if record.read(notebook.with_suffix(".json")).get("replay")]
    if replayed:
        _say_what_was_replayed(replayed)
    whole_replay = options.profile == REFERENCE and not options.notebooks
    if (options.report or whole_replay) and any(out.glob("papermill_runs/*/*.json")):
        _report([out / "papermill_runs"], out / "report")
    return min((outcome.status for outcome in outcomes if outcome.status), default=0)


def _prepare_to_record(options: argparse.Namespace) -> dict[str, str]:
    """Points the run at the reference, and gives git's hashes of the code."""
    if options.dry_run:
        raise InputError("--record has no dry run. `sentlab check --data D` lists what it would train.")
    own = options.p or options.y or options.seed or options.offline or options.out != Path()
    if own or options.profile not in (None, "laptop"):
        raise InputError("--record runs laptop as it is committed: no parameter, --seed, --offline or --out.")
    if location.kind_of(location.choose(options.data, "laptop", offline=False)) == "sample":
        raise InputError("--record needs real data, not the sample.")
    trees = recording.clean_trees()
    options.profile, options.out = "laptop", reference.root()
    return trees


def _say_what_was_replayed(notebooks: list[Path]) -> None:
    from sentlab.report.headlines import for_terminal

    print(f"\n{for_terminal([notebook.with_suffix('.json') for notebook in notebooks])}")
    print(
        "Nothing was trained: the trials were replayed from the evidence of a recorded run on real data.\n"
        "To train them again, add --profile laptop, or PROFILE=laptop with make. --dry-run gives its cost.\n"
    )


def _sweep(options: argparse.Namespace) -> int:
    name, values = options.over[0], dict.fromkeys(filter(None, map(str.strip, options.over[1].split(","))))
    if len(values) < 2 or name in _parameters(options):
        raise InputError("--over takes two or more values, such as 1,2, of a parameter that -p does not set.")
    runs = {value: _plan(options, [options.notebook], **{name: value})[0] for value in values}
    from sentlab.runner import sweep

    return sweep.run(runs, name, options.out, Request(jobs=options.jobs, figures=options.figures))


def _check(options: argparse.Namespace) -> int:
    names, data = options.what, options.data
    is_run = len(names) == 1 and (path(names[0]).is_dir() or options.against)
    if options.against and not is_run:
        raise InputError("--against goes with a RUN.")
    if is_run and (data or options.retrain or options.accept):
        raise InputError("A RUN is only compared: leave out --data, --retrain and --accept.")
    if options.accept is not None and not (options.accept.strip() and data):
        raise InputError("--accept takes a reason, and needs --data to show that the rows are the same.")
    from sentlab.runner import check

    if is_run:
        findings = check.fresh_run(path(names[0]), options.against or reference.folder())
    elif options.retrain:
        findings = check.retrained(options.retrain, names, data)
    else:
        findings = check.checkout(names, data, options.accept or "")
    return check.report(list(findings))


def _export(options: argparse.Namespace) -> int:
    from sentlab.runner import export

    return export.run(options.run, options.output, options.items)


def _cache(options: argparse.Namespace) -> int:
    from sentlab.runner import pruning

    return pruning.run(options.prune)


def _report_on_folders(options: argparse.Namespace) -> int:
    """The current folder stands for its own runs. Other people's get a report of their own."""
    own = Path("papermill_runs")
    given = options.folders or [Path()]
    folders = [own if folder.resolve() == Path.cwd() and own.is_dir() else folder for folder in given]
    others = [folder.resolve() for folder in folders if folder.resolve() not in (Path.cwd(), own.resolve())]
    return _report(folders, options.out or Path(f"{others[0].name}-report" if others else "report"))


def _report(folders: list[Path], out: Path) -> int:
    from sentlab.report.site import build

    for name, why in build(folders, out).items():
        print(f"Skipped {name!r}. {why}")
    print(f"The report is {(out / 'index.html').resolve()}")
    return 0
