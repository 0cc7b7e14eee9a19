"""Parallel text: cleared of evaluation sentences, split, and joined through English."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import regex

from lib.engine.sentences import sentence_key
from lib.errors import InputError
from sentlab.data.catalogue import Split
from sentlab.data.source import Data
from sentlab.readers.lines import read_lines

NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}\p{N}]+")  # marks are the vowels of Hindi and Thai
LETTER = regex.compile(r"[\p{L}\p{M}\p{N}]")
WORD = re.compile(r"\w+")
SIDES = "train", "dev", "test"
HELD_OUT = 16_000  # English sentences, at most


def split_for(language: str) -> Split:
    return "parallel_global_voices" if language == "sw" else "parallel_tatoeba", f"en-{language}", "train"


def published(data: Data, language: str) -> pd.DataFrame:
    name, config, split = split_for(language)
    return data.table(name, split, config)


def _files(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"There is no folder {str(folder)!r}.")
    return {path.name.lower().removesuffix(".gz"): path for path in sorted(folder.iterdir())}


def languages_in(folder: Path) -> list[str]:
    """Those that `from_folder` can read. OPUS's `.xml` and `.ids` files, and archives, are no language."""
    files = _files(folder)
    endings = {
        ending for stem, _, ending in (name.rpartition(".") for name in files) if f"{stem}.en" in files
    }
    if not (found := sorted(endings - {"en", "xml", "ids", "zip", "scores"})):
        raise InputError(f"{folder} has no two files named like NAME.ko and NAME.en.")
    return found


def from_folder(folder: Path, language: str) -> pd.DataFrame:
    """All of a folder's line-aligned files `NAME.xx` and `NAME.en`, such as OPUS's `Europarl.de-en.de`."""
    files, tables = _files(folder), []
    for name, path in files.items():
        stem, _, ending = name.rpartition(".")
        if ending == language.lower() and (twin := files.get(f"{stem}.en")):
            english, other = read_lines(twin), read_lines(path)
            for lines in (english, other):
                while lines and not lines[-1].strip() and len(lines) > min(len(english), len(other)):
                    lines.pop()
            if len(english) != len(other):
                raise InputError(
                    f"{path.name} has {len(other):,} lines and {twin.name} has {len(english):,}, "
                    "so they are not aligned."
                )
            tables.append(pd.DataFrame({"english": english, "non_english": other}))
    if not tables:
        raise InputError(f"{folder} has no two files named like NAME.{language} and NAME.en.")
    return pd.concat(tables, ignore_index=True)


def plain(tables: Mapping[str, pd.DataFrame], words: int, longest: int = 6) -> dict[str, pd.DataFrame]:
    """The pairs whose English has at most `longest` words, all among the first table's commonest `words`."""
    split = {x: [WORD.findall(text.lower()) for text in table["english"]] for x, table in tables.items()}
    counts = Counter(word for sentence in next(iter(split.values())) for word in sentence)
    common = {word for word, _ in counts.most_common(words)}
    return {
        x: table[np.array([len(some) <= longest and common.issuperset(some) for some in split[x]], bool)]
        for x, table in tables.items()
    }


@dataclass(frozen=True)
class Corpus:
    """For each language, a table of `english`, `non_english` and their keys `join` and `key`."""

    train: dict[str, pd.DataFrame]
    dev: dict[str, pd.DataFrame]
    test: dict[str, pd.DataFrame]
    counts: pd.DataFrame  # where each language's pairs went

    def packed(self) -> bytes:
        """As one Parquet file."""
        parts = {(side, x): table for side in SIDES for x, table in getattr(self, side).items()}
        whole = pd.concat(parts, names=["side", "language", None]).reset_index(["side", "language"])
        whole.attrs = {"counts": self.counts.to_dict("split")}
        return whole.to_parquet(index=False)

    @classmethod
    def unpacked(cls, content: bytes) -> "Corpus":
        whole = pd.read_parquet(BytesIO(content))
        counts, side, language = (
            pd.DataFrame(**whole.attrs.pop("counts")),
            whole.pop("side"),
            whole.pop("language"),
        )
        train, dev, test = ({x: whole[(side == s) & (language == x)] for x in counts.index} for s in SIDES)
        return cls(train, dev, test, counts)


def prepare(tables: Mapping[str, pd.DataFrame], evaluation: Iterable[str], share: float = 0.08) -> Corpus:
    """Drop every pair that has an evaluation sentence, then hold out some English sentences everywhere."""
    banned = set(map(sentence_key, evaluation))
    share = min(share, HELD_OUT / max(1, *map(len, tables.values())))
    train, dev, test, counts = {}, {}, {}, {}
    for language, table in tables.items():
        join, other = (table[column].map(sentence_key) for column in ("english", "non_english"))
        worded = np.array([all(map(LETTER.search, pair)) for pair in zip(join, other, strict=True)], bool)
        usable = table.assign(join=join, key=other)[worded & (join != other)]
        usable = usable.drop_duplicates(["join", "key"])
        clean = usable[~_has(usable, banned)]
        lot = np.array([zlib.crc32(_letters(text).encode()) / 2**32 for text in clean["join"]])
        dev[language], test[language] = clean[lot < share / 4], clean[(lot >= share / 4) & (lot < share)]
        train[language] = clean[lot >= share]
        # Two English sentences can have one translation.
        test[language] = test[language][~_has(test[language], set(dev[language]["key"]))]
        counts[language] = {
            "pairs": len(table),
            "blank, repeated or untranslated": len(table) - len(usable),
            "with an evaluation sentence": len(usable) - len(clean),
            "held out": len(clean),
        }
    held = {text for part in (*dev.values(), *test.values()) for text in (*part["join"], *part["key"])}
    for language, pairs in train.items():
        train[language] = pairs[~_has(pairs, held)]
        counts[language]["held out"] -= len(train[language])
        counts[language]["for training"] = len(train[language])
        if train[language].empty:
            raise InputError(f"No {language} pairs are left for training: {counts[language]}.")
    return Corpus(train, dev, test, pd.DataFrame(counts).T)


def _letters(text: str) -> str:
    """Lots are drawn on these alone, so that refining the key moves no sentence to another side."""
    return str(NOT_LETTERS.sub("", text))


def _has(pairs: pd.DataFrame, keys: set[str]) -> np.ndarray:
    return np.array([a in keys or b in keys for a, b in zip(pairs["join"], pairs["key"], strict=True)], bool)


def translations(tables: Mapping[str, pd.DataFrame], source: str, target: str) -> pd.DataFrame:
    """The columns `source` and `target`. Without English, pairs are joined on their English side."""
    if source == target == "en":
        english = pd.concat(list(tables.values())).drop_duplicates("join")["english"]
        return pd.DataFrame({"source": english, "target": english})
    if "en" in (source, target):
        columns = ["english", "non_english"][:: 1 if source == "en" else -1]
        return tables[target if source == "en" else source][columns].set_axis(["source", "target"], axis=1)
    joined = tables[source].merge(tables[target].drop_duplicates("join"), on="join")
    return pd.DataFrame({"source": joined["non_english_x"], "target": joined["non_english_y"]})


def aligned(tables: Mapping[str, pd.DataFrame], languages: Sequence[str]) -> pd.DataFrame:
    """The sentences that exist in all of these languages, a column each, and `en`. None occurs twice."""
    parts = {name: tables[name].drop_duplicates("join").drop_duplicates("key") for name in languages}
    columns = [
        part.set_index("join")[["non_english"]].set_axis([name], axis=1) for name, part in parts.items()
    ]
    english = parts[languages[0]].set_index("join")[["english"]].set_axis(["en"], axis=1)
    return reduce(lambda a, b: a.join(b, how="inner"), [*columns, english]).reset_index(drop=True)
