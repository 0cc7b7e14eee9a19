"""The `sentlab` command. Exit status: 0 done, 1 a failure or a difference, 2 bad arguments or input."""

import os
import sys

from lib import __version__, launch
from lib.errors import InputError, JobFailed
from sentlab.cli import course, evaluate, own_files, own_pairs
from sentlab.cli.arguments import Parser

# oneDNN keeps a compiled kernel for each size of batch, and a long file would fill 400 MB with them.
FEW_KERNELS = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64", "LRU_CACHE_CAPACITY": "64"}


def make_parser() -> Parser:
    parser = Parser(prog="sentlab", description="Learn and reproduce papers on sentence vectors.")
    parser.add_argument("--version", action="version", version=f"sentlab {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    course.add_commands(commands)
    evaluate.add_command(commands)
    own_pairs.add_commands(commands)
    own_files.add_commands(commands)
    return parser


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # Before parsing, because under a launcher only the first process gets that far.
    if arguments and arguments[0] in ("encode", "search", "mine", "score", "evaluate"):
        for name, value in FEW_KERNELS.items():
            os.environ.setdefault(name, value)
    try:
        if launch.rank() > 0:  # whatever the command, the first process will say what to do
            own_files.join()
        options = make_parser().parse_args(arguments)
        return int(options.act(options))
    except InputError as error:
        print(f"sentlab: {error}", file=sys.stderr)
        return 2
    except JobFailed as error:
        print(f"sentlab: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        if not isinstance(error, BrokenPipeError):  # `| head` has all that it wants
            print(f"sentlab: {where}{error.strerror or str(error).rstrip('.')}.", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:  # or Python would try again at exit, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        print("sentlab: interrupted. Run the same command to continue.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
