"""The sets on which a multilingual encoder is scored."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from lib.errors import InputError
from sentlab.data import languages
from sentlab.data.catalogue import MissingData
from sentlab.data.source import Data
from sentlab.readers.bitext import MiningSet, read_bucc
from sentlab.readers.cells import some
from sentlab.readers.lines import read_lines

BUCC_FILES = ("zh-en.dev.zh", "zh-en.dev.en", "zh-en.dev.gold")
NEWS_FILES = {x: f"newstest2012.{languages.tatoeba_code(x)}" for x in ("en", "es", "de", "fr", "ru")}
MLDOC = {
    "en": "english",
    "de": "german",
    "es": "spanish",
    "fr": "french",
    "it": "italian",
    "ja": "japanese",
    "ru": "russian",
    "zh": "chinese",
}
BUCC_SITE = "https://comparable.limsi.fr/bucc2018/bucc2018-task.html"
MINING_FILES_ADVICE = (
    f"For real ones, a data folder's files/ needs BUCC's {', '.join(BUCC_FILES)}, or WMT's "
    f"{', '.join(NEWS_FILES.values())}."
)


@dataclass(frozen=True)
class Splits:
    """Training and tuning are in English alone. The test set is in every language."""

    train: pd.DataFrame
    dev: pd.DataFrame
    test: dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Benchmarks:
    tatoeba: dict[str, pd.DataFrame]  # the columns are the language, then English
    xnli: Splits
    topics: Splits
    bucc: MiningSet | None
    news: dict[str, pd.DataFrame] = field(default_factory=dict)  # newstest2012, in the form of `tatoeba`

    def sentences(self) -> Iterator[str]:
        """All that an encoder must not train on."""
        tables = list(self.tatoeba.values())
        tables += [
            t.iloc[:, :-1] for task in (self.xnli, self.topics) for t in (task.dev, *task.test.values())
        ]
        for table in (*tables, self.topics.train.iloc[:, :-1], *self.news.values()):
            yield from table.to_numpy(object).ravel()
        if self.bucc:
            yield from (*self.bucc.sources, *self.bucc.targets)


def load(data: Data, note: Callable[[str], None]) -> Benchmarks:
    """A language that the sample or a data folder lacks is left out, with a `note`. The Hub must give all."""

    def tests(name: str, configs: dict[str, str]) -> dict[str, pd.DataFrame]:
        found, failures = {}, {}
        for language, config in configs.items():
            try:
                found[language] = data.table(name, "test", config)
            except MissingData as error:
                if data.kind == "hub":
                    raise
                failures[language] = error
        if not found:
            raise next(iter(failures.values()))
        if failures:
            note(
                f"{name} is scored in {len(found)} of its {len(configs)} languages, without "
                f"{some(failures, 20)}. {[*failures.values()][0]}"
            )
        return found

    tatoeba = tests("tatoeba", {languages.short_code(code): f"{code}-eng" for code in languages.TATOEBA})
    try:
        nli = data.table("xnli", "train", "en")
    except MissingData:
        if data.kind == "hub":
            raise
        note("XNLI's English training set is not here, so all_nli stands in for it.")
        nli = data.table("all_nli", "train")
    xnli = Splits(nli, data.table("xnli", "validation", "en"), tests("xnli", {x: x for x in languages.XNLI}))
    topics = Splits(
        data.table("sib200", "train"),
        data.table("sib200", "validation"),
        tests("sib200", {code: config for code, (_, config) in languages.CODES.items()}),
    )
    bucc = None
    if paths := data.files(*BUCC_FILES, credit="Zweigenbaum et al. 2018"):
        bucc = read_bucc(*paths)
    else:
        note(
            f"BUCC's Chinese-English sample is left out. Get it from {BUCC_SITE}, and put it under files/ "
            f"in a data folder as {', '.join(BUCC_FILES)}."
        )
    return Benchmarks(tatoeba, xnli, topics, bucc, news(data))


def news(data: Data) -> dict[str, pd.DataFrame]:
    paths = data.files(*NEWS_FILES.values(), credit="WMT 2012's organisers and translators")
    lines = {language: read_lines(path) for language, path in zip(NEWS_FILES, paths, strict=False)}
    if len(set(map(len, lines.values()))) > 1:
        raise InputError(f"{', '.join(NEWS_FILES.values())} differ in length, so they are not aligned.")
    table = pd.DataFrame(lines)
    for language in lines:  # a sentence that occurs twice would have two translations
        table = table.drop_duplicates(language, ignore_index=True)
    return {language: table[[language, "en"]] for language in lines if language != "en"}


def whole_topics(data: Data, wanted: Iterable[str]) -> dict[str, pd.DataFrame]:
    """All three splits of SIB-200, in each language. Row i is the same sentence in all of them."""
    splits = "train", "validation", "test"
    tables = {
        x: pd.concat(
            [data.table("sib200", split, languages.CODES[x][1]) for split in splits], ignore_index=True
        )
        for x in dict.fromkeys(["en", *wanted])
    }
    if odd := [x for x, table in tables.items() if not table["category"].equals(tables["en"]["category"])]:
        raise InputError(f"SIB-200's rows in {odd[0]} are not in the order of the English ones.")
    return tables


def _documents(path: Path) -> pd.DataFrame:
    rows = []
    for number, line in enumerate(read_lines(path), 1):
        category, tab, text = line.partition("\t")
        if line.strip() and not tab:
            raise InputError(f"{path}, line {number}: expected a category, a tab and a document.")
        if text.startswith(("b'", 'b"')) and text.endswith(text[1]):
            raise InputError(f"{path}, line {number} holds a Python bytes literal. Write the text as UTF-8.")
        if line.strip():
            rows.append((text, category.strip().upper()))
    if not rows:
        raise InputError(f"{path} holds no documents.")
    return pd.DataFrame(rows, columns=["text", "category"])


def mldoc(folder: Path) -> Splits:
    """english.train.1000, english.dev, and whichever of german.test and the like are there."""
    train, dev = _documents(folder / "english.train.1000"), _documents(folder / "english.dev")
    paths = {code: folder / f"{name}.test" for code, name in MLDOC.items()}
    tests = {code: _documents(path) for code, path in paths.items() if path.exists()}
    if not tests:
        raise InputError(f"{folder} has no test file, such as german.test.")
    return Splits(train, dev, tests)
