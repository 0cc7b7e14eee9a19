"""The `sentlab` command. Exit status: 0 done, 1 a notebook failed, 2 bad arguments or input."""

import argparse
import sys
from pathlib import Path
from typing import Any, NoReturn

from lib import __version__
from lib.course import runner
from lib.course.parameters import PROFILES
from lib.errors import InputError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def make_parser() -> Parser:
    parser = Parser(prog="sentlab", description="Learn and reproduce papers on sentence vectors.")
    parser.add_argument("--version", action="version", version=f"sentlab {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    run = commands.add_parser(
        "run",
        help="execute notebooks, and write their figures and records",
        description="Execute notebooks headlessly. An interrupted run continues when it is started again.",
        epilog="example: sentlab run 02 --profile laptop -p experiments regression,pooling -p seeds 3",
    )
    run.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="a number, a name or a path (default: all)"
    )
    run.add_argument(
        "--profile", choices=PROFILES, default="quick", help="the size of the run (default: quick)"
    )
    run.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter"
    )
    run.add_argument(
        "-y", action="append", default=[], metavar="YAML", help="set parameters, as 'name: value'"
    )
    run.add_argument(
        "--data",
        help="sample, hub or a data folder (default: $SENTLAB_DATA, else sample for quick and hub otherwise)",
    )
    run.add_argument(
        "--out",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="where papermill_runs/ and figures/ go (default: here)",
    )
    run.add_argument("--offline", action="store_true", help="use tiny random models, and no network")
    return parser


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


def main(arguments: list[str] | None = None) -> int:
    try:
        options = make_parser().parse_args(arguments)
        jobs = runner.plan(
            options.notebooks, options.profile, _parameters(options), options.data, options.offline
        )
        return runner.run(jobs, options.out.expanduser())
    except InputError as error:
        print(f"sentlab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("sentlab: interrupted. Run the same command to continue.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
