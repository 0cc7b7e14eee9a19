"""From a column of label cells to numbers from 0 to 1. A scale is guessed only where just one fits."""

import re
from collections.abc import Mapping

import numpy as np

from lib.errors import InputError
from sentlab.readers.cells import WORDS, in_rows, missing, number, plain, some

Scale = str | tuple[float, float]
Meanings = str | Mapping[str, float]
TOPS = (1, 5, 10, 100)
MOST_WORDS = 30  # a column with more is hardly one of labels


def parse_scale(scale: Scale) -> tuple[float, float]:
    if isinstance(scale, str):
        parts = re.fullmatch(r"\s*(-?[\d.,]+)\s*(?:-|–|:|to)\s*(-?[\d.,]+%?)\s*", scale)
        ends = [number(part) for part in parts.groups()] if parts else []
    else:
        ends = [number(str(end)) for end in (scale if isinstance(scale, tuple | list) else ())]
    if len(ends) != 2 or ends[0] is None or ends[1] is None or ends[0] >= ends[1]:
        raise InputError(f"A scale is written LOW-HIGH, such as 0-5, not {scale!r}.")
    return ends[0], ends[1]


def _spelling(word: str) -> str:
    """A+ is not A."""
    return plain(word) + word[len(word.rstrip("+-")) :] if plain(word) else word


def _word(text: str) -> str:
    return str(value) if (value := number(text)) is not None else _spelling(text.strip())


def _parse_meanings(meanings: Meanings) -> dict[str, float]:
    items = (
        [item.rpartition("=")[::2] for item in meanings.split(",")]
        if isinstance(meanings, str)
        else meanings.items()
    )
    parsed = {}
    for word, text in items:
        value = number(str(text))
        if not str(word).strip() or value is None or not 0 <= value <= 1:
            raise InputError(
                f"--labels gives each word a value from 0 to 1, as in bad=0,good=1: {meanings!r}."
            )
        parsed[_word(str(word))] = value
    return parsed


def _guess_scale(values: np.ndarray, rows: np.ndarray, where: str) -> tuple[float, float]:
    low, high, distinct = values.min(), values.max(), set(values)
    if distinct == {-1, 1}:
        return -1, 1
    if low >= 0 and high <= 1:
        return 0, 1
    span = f"{where}: the labels run from {low:g} to {high:g}"
    for top in TOPS:  # one typing error must not stretch the scale
        if 0 < len(beyond := rows[(values > top) | (values < 0)]) <= len(values) / 100:
            raise InputError(
                f"{span}, but all except {in_rows(beyond)} lie in 0-{top}. Correct that, or give --scale."
            )
    top = next((top for top in TOPS if high <= top), int(np.ceil(high)))
    if 0 <= low < 1 and high > 0.8 * top and top in TOPS or top == 100 and low >= 0 and high > 50:
        return 0, top
    lows = [int(np.floor(low))] if low < 1 else [0, 1]
    options = dict.fromkeys(f"{a}-{b}" for b in (int(np.ceil(high)), top) for a in lows)
    flags = " or ".join(f"--scale{'=' if low < 0 else ' '}{option}" for option in options)
    classes = " If they name classes, give each a value with --labels." if len(distinct) <= 3 else ""
    raise InputError(f"{span}, which does not settle their scale. Say {flags}.{classes}")


def read_labels(
    cells: list[str], rows: list[int], where: str, scale: Scale | None, meanings: Meanings | None
) -> tuple[np.ndarray, tuple[float, float]]:
    """The labels, with NaN for a blank one, and the scale that they were on."""
    own, numbers = _parse_meanings(meanings) if meanings else {}, np.array(rows)
    values: np.ndarray = np.full(len(cells), np.nan)
    fixed: np.ndarray = values.copy()  # words, which mean the same on any scale
    unknown: dict[str, int] = {}
    for i, cell in enumerate(cells):
        if (meant := own.get(_word(cell), WORDS.get(plain(cell)))) is not None:
            fixed[i] = meant
        elif (value := number(cell)) is not None:
            values[i] = value
        elif not missing(cell):
            unknown.setdefault(cell.strip(), rows[i])
    if unknown:
        found = some(f"{word[:30]!r} (row {row})" for word, row in unknown.items())
        # Punctuation does not count in a word, and some would break the flag.
        example = ",".join(re.sub(r'[\s,"$`!]+', " ", word).strip() + "=VALUE" for word in unknown)
        advice = f'give each a value from 0 to 1: --labels "{example}"'
        if len(unknown) > MOST_WORDS or max(map(len, unknown)) > 80:
            advice = "choose another column with --label"
        header = f" If row {rows[0]} is the header, say --header {rows[0]}."
        raise InputError(
            f"{where} has labels of unknown meaning: {found}. Correct them, or {advice}."
            + header * (list(unknown.values()) == rows[:1])
        )
    given, percent = ~np.isnan(values), np.array(["%" in cell for cell in cells], bool)
    bare = given & ~percent
    if scale is not None:
        low, high = parse_scale(scale)
    else:
        low, high = _guess_scale(values[bare], numbers[bare], where) if bare.any() else (0, 1)
    values = np.where(percent, values / 100, (values - low) / (high - low))
    if len(outside := numbers[(values < 0) | (values > 1)]):
        first = cells[rows.index(outside[0])].strip()
        raise InputError(f"{where}: {first} is outside the scale {low:g}-{high:g} ({in_rows(outside)}).")
    return np.where(given, values, fixed), (0, 100) if percent.any() and not bare.any() else (low, high)
