"""Files for mining: a sentence a line, a table, or BUCC's `id<TAB>sentence` with a file of gold id pairs."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from lib.errors import InputError
from sentlab.readers.encodings import encoding_remark
from sentlab.readers.lines import held_lines, read_lines
from sentlab.readers.texts import is_table, read_texts

BUCC_ID = re.compile(r"[A-Za-z]{2,3}-\d+")
Entry = tuple[int, str, str]  # a sentence's line, its id or else that number, and its text


@dataclass(frozen=True)
class Side:
    """One language's distinct sentences. `rows` takes an id, or else a line's number, to its sentence."""

    texts: list[str]
    rows: dict[str, int]
    remark: str = ""  # how the file was read, where the user should check that
    lines: list[int] = field(default_factory=list)  # where each sentence first stands, from 1


@dataclass(frozen=True)
class MiningSet:
    sources: list[str]
    targets: list[str]
    gold: np.ndarray  # (n, 2) rows of the true pairs


def _is_bucc(path: Path, lines: dict[int, str]) -> bool:
    tagged = {
        number for number, line in lines.items() if "\t" in line and BUCC_ID.fullmatch(line.split("\t")[0])
    }
    if len(lines) / 2 < len(tagged) < len(lines):
        raise InputError(
            f"{path} looks like BUCC's id<TAB>sentence, but line {min(set(lines) - tagged)} does not. "
            "Correct it, or pass --format text or --format bucc."
        )
    return len(tagged) == len(lines)


def _from_lines(path: Path, form: str, encoding: str | None) -> tuple[list[Entry], str]:
    file = held_lines(path, encoding)
    lines = {number: line for number, line in enumerate(file, 1) if line.strip()}
    remark = encoding_remark(file.encoding, lines.values())
    if form == "text" or (form == "auto" and not _is_bucc(path, lines)):
        return [(number, str(number), line) for number, line in lines.items()], remark
    entries = []
    for number, line in lines.items():
        name, tab, text = line.partition("\t")
        if not tab:
            raise InputError(f"{path}, line {number} has no tab between an id and a sentence.")
        entries.append((number, name.strip(), text))
    return entries, remark


def _from_table(path: Path, encoding: str | None) -> tuple[list[Entry], str]:
    try:
        file = read_texts(path, encoding=encoding)
    except InputError as error:  # `mine` has none of the flags that settle a table's doubts
        cause = re.split(r"\. (?:Use --|Choose one with --)", str(error))[0].removesuffix(".")
        raise InputError(
            f"{cause}. Mining takes a table with one column of sentences, or whole lines with --format text."
        ) from None
    ids = [cells for cells in file.columns if any(cells) and all(map(BUCC_ID.fullmatch, filter(None, cells)))]
    names = ids[0] if ids else list(map(str, file.rows))
    entries = list(zip(file.rows, names, file.texts, strict=True))
    return entries, "; ".join([*file.remarks, f"mining {file.origin}"])


def read_side(path: Path, form: str = "auto", encoding: str | None = None) -> Side:
    """Blank lines are skipped, and repeated sentences merged."""
    if form == "auto" and is_table(path):
        entries, remark = _from_table(path, encoding)
    else:
        entries, remark = _from_lines(path, form, encoding)
    row_of: dict[str, int] = {}
    rows: dict[str, int] = {}
    first_line: dict[str, int] = {}
    for number, name, text in entries:
        if name and name in rows:
            raise InputError(f"{path}, line {number} repeats the id {name}.")
        if text.strip():
            rows[name] = row_of.setdefault(text.strip(), len(row_of))
            first_line.setdefault(text.strip(), number)
    if not rows:
        raise InputError(f"{path} holds no sentences.")
    return Side(list(row_of), rows, remark, list(first_line.values()))


def read_gold(path: Path, sources: Side, targets: Side) -> np.ndarray:
    """Ids that can only be a target's and a source's may stand in that order."""

    def is_pair(names: list[str]) -> bool:
        return len(names) == 2 and names[0] in sources.rows and names[1] in targets.rows

    pairs = set()
    for number, line in enumerate(read_lines(path), 1):
        names = re.findall(r'[^\s,;"]+', line)
        if not is_pair(names) and not "".join(names).isdecimal():
            names.reverse()
        if is_pair(names):
            pairs.add((sources.rows[names[0]], targets.rows[names[1]]))
        elif names and (pairs or len(names) != 2 or re.search(r"\d", line)):  # a header has no digits
            raise InputError(
                f"{path}, line {number}: expected a source's id and a target's id (in plain text files, "
                f"their line numbers), not {line!r:.60}."
            )
    if not pairs:
        raise InputError(f"{path} holds no pairs.")
    return np.array(sorted(pairs))


def read_bucc(source: Path, target: Path, gold: Path) -> MiningSet:
    sources, targets = read_side(source, "bucc"), read_side(target, "bucc")
    return MiningSet(sources.texts, targets.texts, read_gold(gold, sources, targets))


def planted(pairs: pd.DataFrame, share: float = 0.1) -> MiningSet:
    """A set in BUCC's form from one-to-one pairs: a share stay whole, and the rest give one side each."""
    count = max(1, round(share * len(pairs)))
    rng = np.random.default_rng(0)
    whole, rest = np.split(rng.permutation(len(pairs)), [count])
    left, right = (rng.permutation(np.concatenate([whole, rest[side::2]])) for side in (0, 1))
    gold = np.column_stack([pd.Index(side).get_indexer(whole) for side in (left, right)])
    return MiningSet(pairs.iloc[left, 0].tolist(), pairs.iloc[right, 1].tolist(), gold)


def thinned(whole: MiningSet, limit: int) -> MiningSet:
    """All the gold pairs, and distractors up to `limit` sentences a side. 0 keeps all."""
    sides, gold = [], []
    for texts, needed in zip((whole.sources, whole.targets), whole.gold.T, strict=True):
        order = pd.unique(np.concatenate([needed, np.random.default_rng(0).permutation(len(texts))]))
        kept = np.sort(order[: max(limit or len(texts), len(set(needed)))])
        sides.append([texts[row] for row in kept])
        gold.append(np.searchsorted(kept, needed))
    return MiningSet(sides[0], sides[1], np.column_stack(gold))
