"""The run's seed: `--seed`, or `SENTLAB_SEED` where there is no command line."""

import os

from lib.errors import InputError

VARIABLE = "SENTLAB_SEED"


def parse_seed(text: str, name: str = "--seed") -> int:
    if not text.isdecimal() or int(text) > 10**6:
        raise InputError(f"{name} must be a whole number from 0 to a million, not {text!r}.")
    return int(text)


def chosen_seed() -> int:
    return parse_seed(os.environ.get(VARIABLE) or "0", VARIABLE)
