"""What a probe reads: a few rows in the form of each real set, with leaks for the loaders to find."""

import random
import string
import zlib
from collections.abc import Collection
from typing import Any

import pandas as pd

from sentlab.data import phrasebook, sample
from sentlab.data.catalogue import CATALOGUE, LABEL_COLUMNS, MissingData
from sentlab.data.source import Data

TEST_ROWS = 12
TRAINING_ROWS = {"bws": 120, "wikitext": 120}  # the first is split topic by topic; the second has headings
USUAL_TRAINING_ROWS = 40
PARALLEL = ("parallel_tatoeba", "parallel_news", "parallel_global_voices")


class Rereading(Data):
    """Serves one probe after another, so it reads each table once. It also notes the sets that it lacks."""

    def __init__(self, where: str) -> None:
        super().__init__(where)
        self.lacking: set[str] = set()
        self._tables: dict[tuple[Any, ...], tuple[pd.DataFrame, dict[str, Any]]] = {}

    def table(
        self, name: str, split: str, config: str | None = None, limit: int | None = None
    ) -> pd.DataFrame:
        request = name, split, config, limit or 0
        if request not in self._tables:
            earlier, self.used = self.used, {}
            try:
                self._tables[request] = super().table(name, split, config, limit), self.used
            except MissingData:
                self.lacking.add(f"{name}/{config or CATALOGUE[name].config}/{split}")
                raise
            finally:
                self.used = earlier
        table, facts = self._tables[request]
        self.used |= facts
        return table.copy()


class TinyData(Rereading):
    """It lacks what the real source lacked, so that a loader takes the same way round."""

    def __init__(self, absent: Collection[str]) -> None:
        super().__init__("sample")
        self.kind, self._absent = "probe", absent

    def _load(self, name: str, config: str, split: str) -> tuple[pd.DataFrame, str]:
        if f"{name}/{config}/{split}" in self._absent:
            raise MissingData(f"The source of the evidence had no {name}/{config}/{split}.")
        entry = CATALOGUE[name]
        if name in PARALLEL or name in phrasebook.CONFIGS:
            return _multilingual(name, config, split).set_axis(list(entry.columns), axis=1), ""
        table = _english(name, config, split)
        low, high = entry.scale or (0, 1)  # as published, so that the labels pass through the scaling
        return table.assign(**{c: low + (high - low) * table[c] for c in table if c in LABEL_COLUMNS}), ""


def _english(name: str, config: str, split: str) -> pd.DataFrame:
    if split != "train":
        rows = TRAINING_ROWS["wikitext"] if name == "wikitext" else TEST_ROWS
        return sample.table(name, config, split, rows).copy()
    table = sample.table(name, config, split, TRAINING_ROWS.get(name, USUAL_TRAINING_ROWS)).copy()
    if name != "wikitext":
        # Held-out sentences, spelt otherwise: of its own dev and test, of STSb's, and of its other pairs.
        held_out = [(name, config, "validation"), (name, config, "test")]
        held_out += [("stsb", "default", "validation"), ("stsb", "default", "test")]
        leaks = [sample.table(*where, TEST_ROWS).iloc[0, 0] for where in held_out] + [*table.iloc[-3:, 0]]
        for row, text in enumerate(leaks):
            table.iloc[row, 0] = text if name == "race" else text.upper()
    return table


def _in_language(texts: list[str], config: str) -> list[str]:
    """English in a cipher of this language's own. A real script would be unknown to the tiny models."""
    if config in ("en", "eng_Latn"):
        return texts
    letters = list(string.ascii_lowercase)
    random.Random(zlib.crc32(config.encode())).shuffle(letters)
    cipher = str.maketrans(string.ascii_lowercase, "".join(letters))
    return [text.lower().translate(cipher) for text in texts]


def _multilingual(name: str, config: str, split: str) -> pd.DataFrame:
    if name in ("xnli", "sib200"):
        english = phrasebook.table(name, CATALOGUE[name].config, split)
        table = english.head(USUAL_TRAINING_ROWS if split == "train" else TEST_ROWS)
        return table.apply(lambda c: c if c.name == table.columns[-1] else _in_language(list(c), config))
    tested = [phrasebook.say(meaning, "en") for meaning in phrasebook.meanings("test")[:TEST_ROWS]]
    if name == "tatoeba":
        return pd.DataFrame({"other": _in_language(tested, config), "english": tested})
    start = 200 + 100 * PARALLEL.index(name)
    texts = [phrasebook.say(meaning, "en") for meaning in phrasebook.meanings("train")[start : start + 40]]
    if name != "parallel_news":  # everyday sentences are short, and some of them are test sentences
        people, actions = (slot.split("|") for slot in phrasebook.PHRASES["en"][1:3])
        texts += [f"{who} {does}." for who in people for does in actions] + tested[:3]
    return pd.DataFrame({"english": texts, "other": _in_language(texts, config)})
