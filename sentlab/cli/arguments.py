"""What the commands' parsers share."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from lib.errors import InputError
from sentlab.core.kinds import typed


class Parser(argparse.ArgumentParser):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # As from Python 3.14: -1e-3 and -1,2 are values, not flags.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def path(text: str) -> Path:
    return Path(text).expanduser()


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number above 0, not {text!r}")
    return int(text)


def number(text: str) -> float:
    try:
        return float(typed("it", text, "float"))
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error).rstrip(".")) from None


def add_prompts(command: Any) -> None:
    """The flags for `lib.load`'s keywords of the same names."""
    for side, example in (("query", "query: "), ("document", "passage: ")):
        command.add_argument(
            f"--{side}-prompt",
            metavar="TEXT",
            help=f"put before each {side}, such as '{example}' (default: the model's own)",
        )
