"""Which of how many processes this is. Imports no torch."""

import os


def count() -> int:
    return int(os.environ.get("WORLD_SIZE") or 1)


def rank() -> int:
    return int(os.environ.get("RANK") or 0) if count() > 1 else 0
