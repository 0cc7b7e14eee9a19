"""From a column of label cells to numbers from 0 to 1. A scale is guessed only where just one fits."""

import re
from collections.abc import Mapping

import numpy as np

from lib.errors import InputError
from sentlab.readers.cells import (
    ANSWERS,
    MATCHES,
    MISMATCHES,
    VERDICTS,
    in_rows,
    missing,
    number,
    plain,
    some,
    words_of,
)
from sentlab.readers.columns import Column

Scale = str | tuple[float, float]
Meanings = str | Mapping[str, float]
TOPS = (1, 5, 10, 100)
MOST_WORDS = 30  # a column with more is hardly one of labels
APART = {
    "distance",
    "distances",
    "dist",
    "dissimilarity",
    "difference",
    "divergence",
    "differ",
    "contradiction",
    *MISMATCHES,
}
ALIKE = {"similarity", "alike", "close", "identical", "equal", "relevance", "relatedness", *MATCHES}


def parse_scale(scale: Scale) -> tuple[float, float]:
    """The label of the least alike pair, and that of the most alike."""
    if isinstance(scale, str):
        parts = re.fullmatch(r"\s*([-−]?[\d.,]+)\s*(?:-|–|:|to)\s*([-−+]?[\d.,]+%?)\s*", scale)
        ends = [number(part) for part in parts.groups()] if parts else []
    else:
        ends = [number(str(end)) for end in (scale if isinstance(scale, tuple | list) else ())]
    if len(ends) != 2 or ends[0] is None or ends[1] is None or ends[0] == ends[1]:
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
        value = np.nan if str(text).strip().lower() == "none" else number(str(text))
        if not str(word).strip() or value is None or value < 0 or value > 1:
            raise InputError(
                f"--labels gives each word a value from 0 to 1, or none, as in bad=0,good=1: {meanings!r}."
            )
        parsed[_word(str(word))] = value
    return parsed


def _guess_scale(values: np.ndarray, rows: np.ndarray, where: str) -> tuple[float, float]:
    low, high, distinct = values.min(), values.max(), set(values)
    if distinct == {-1, 1}:
        return -1, 1
    if low >= 0 and high <= 1:
        return 0, 1
    if distinct == {-1, 0, 1}:
        raise InputError(
            f"{where} has the labels -1, 0 and 1. If -1 is the least alike, say --scale=-1-1. "
            "If it marks a pair without a label, say --labels=-1=none."
        )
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


def _leanings(text: str) -> list[bool]:
    """For each of its words that speaks of likeness, whether it means unlike. "Not similar" is one word."""
    words = re.sub(r"\b(no|non|not) ", r"\1", " ".join(words_of(text))).split()
    return [word in APART for word in words if word in APART or word in ALIKE]


def _runs_backwards(name: str) -> bool | None:
    """Whether a large number or a yes under this name means unlike, as under "distance". None if in doubt."""
    legend = {}  # as in "0 = unrelated, 5 = the same"
    for mark, meaning in re.findall(r"(\d+)\s*[=:(]([^\d,;)]+)", name):
        if leanings := _leanings(meaning):
            legend[leanings[0]] = int(mark)
    if len(legend) == 2:
        return legend[True] > legend[False]
    leanings = _leanings(name)
    if not leanings or not leanings[0]:
        return False
    if all(leanings) and len(words_of(name)) <= 3:
        return True
    return None


def _class_names(cells: list[str], classes: list[str], own: dict[str, float]) -> list[str]:
    """Labels by the names that their file declares, except where --labels gives a number its own value."""
    names = {"-1": ""}  # the `datasets` library's mark for no label
    for i, name in enumerate(classes):
        if _word(str(i)) not in own and plain(name) not in (f"label{i}", f"class{i}"):
            names[str(i)] = name
    return [names.get(cell, cell) for cell in cells]


def _unknown_words(unknown: dict[str, int], first_row: int, where: str) -> InputError:
    found = some(f"{word[:30]!r} (row {row})" for word, row in unknown.items())
    if len(unknown) > MOST_WORDS or max(map(len, unknown)) > 80:
        advice = "choose another column with --label"
    else:
        # Punctuation does not count in a word, and some would break the flag.
        example = ",".join(re.sub(r'[\s,"$`!]+', " ", word).strip() + "=VALUE" for word in unknown)
        flag = "--labels=" if example.startswith("-") else "--labels "
        advice = f'give each a value from 0 to 1: {flag}"{example}"'
    message = f"{where} has labels of unknown meaning: {found}. Correct them, or {advice}."
    if list(unknown.values()) == [first_row]:
        message += f" If row {first_row} is the header, say --header {first_row}."
    return InputError(message)


def _directed(ends: tuple[float, float], name: str, stated: bool, where: str) -> tuple[float, float]:
    """The scale's ends with the least alike first, going by the column's name."""
    backwards, (low, high) = _runs_backwards(name), sorted(ends)
    if backwards is None and not stated:
        raise InputError(
            f"{where} does not say which way its labels run. If {high:g} or yes means alike, say "
            f"--scale={low:g}-{high:g}. If it means unlike, say --scale={high:g}-{low:g}."
        )
    if backwards:
        return high, low
    return ends


def read_labels(
    column: Column,
    cells: list[str],
    rows: list[int],
    where: str,
    scale: Scale | None,
    meanings: Meanings | None,
) -> tuple[np.ndarray, tuple[float, float]]:
    """The labels of some of a column's cells, with NaN for a blank one, and the scale that they were on."""
    own = _parse_meanings(meanings) if meanings else {}
    if column.classes:
        cells = _class_names(cells, column.classes, own)
    # Each cell goes into one of these. Only a word that is `fixed` means the same on any scale.
    fixed, shares, values = np.full((3, len(cells)), np.nan)
    unknown: dict[str, int] = {}
    for i, cell in enumerate(cells):
        if (meant := own.get(_word(cell), VERDICTS.get(plain(cell)))) is not None:
            fixed[i] = meant
        elif plain(cell) in ANSWERS:
            shares[i] = ANSWERS[plain(cell)]
        elif (value := number(cell)) is None:
            if not missing(cell):
                unknown.setdefault(cell, rows[i])
        elif "%" in cell:
            shares[i] = value / 100
        else:
            values[i] = value
    if unknown:
        raise _unknown_words(unknown, rows[0], where)

    numeric, numbers = ~np.isnan(values), np.array(rows)
    low, high = (0.0, 1.0) if scale is None else parse_scale(scale)
    if numeric.any() and scale is None:
        low, high = _guess_scale(values[numeric], numbers[numeric], where)
    elif not numeric.any() and any("%" in cell for cell in cells):
        low, high = (0, 100) if low < high else (100, 0)
    if numeric.any() or not np.isnan(shares).all():
        low, high = _directed((low, high), column.name, scale is not None, where)
    if low > high:
        shares = 1 - shares
    labels = np.where(numeric, (values - low) / (high - low), shares) + 0.0  # which turns -0.0 into 0.0
    if len(outside := numbers[(labels < 0) | (labels > 1)]):
        first = cells[rows.index(outside[0])]
        raise InputError(f"{where}: {first} is outside the scale {low:g}-{high:g} ({in_rows(outside)}).")
    return np.where(np.isnan(labels), fixed, labels), (low, high)
