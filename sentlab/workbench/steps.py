"""The options of `sentlab improve`, and its steps that need no torch. The rest are in `rivals`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lib.errors import InputError
from sentlab.readers.labels import Meanings, Scale
from sentlab.readers.pairs import Name, read_pair_file
from sentlab.readers.tables import Header
from sentlab.workbench import STUDENT, TEACHER
from sentlab.workbench.audit import Audit, audit
from sentlab.workbench.split import Split, lopsided, make_split


@dataclass(frozen=True)
class Options:
    """The command's arguments, under their own names."""

    pairs: Path
    text_a: Name = None
    text_b: Name = None
    label: Name = None
    scale: Scale | None = None
    labels: Meanings | None = None
    sheet: str | None = None
    test: Path | None = None
    unlabelled: Path | None = None
    model: str = STUDENT
    teacher: str | None = None
    out: Path | None = None
    overwrite: bool = False
    check: bool = False
    header: Header = None
    encoding: str | None = None
    group: Name = None
    train_on_all: bool = False
    all_layers: bool = False
    query_prompt: str | None = None
    document_prompt: str | None = None

    def __post_init__(self) -> None:
        if self.unlabelled and self.teacher is None:
            object.__setattr__(self, "teacher", TEACHER)
        if self.unlabelled and not self.teacher:
            raise InputError("--unlabelled needs a teacher to label its texts, so leave out --no-teacher.")

    @property
    def folder(self) -> Path:
        return self.out or Path(f"{self.pairs.name.partition('.')[0]}-improved")


def audit_files(options: Options) -> list[Audit]:
    """Of the pairs, and of the test file if there is one. It refuses no labels, so that they can be shown."""
    read = partial(
        read_pair_file,
        text_a=options.text_a,
        text_b=options.text_b,
        label=options.label,
        labels=options.labels,
        header=options.header,
        encoding=options.encoding,
    )
    optional = options.scale is None and options.labels is None
    file = read(
        options.pairs, scale=options.scale, sheet=options.sheet, group=options.group, optional=optional
    )
    tests = [read(options.test, scale=file.scale, optional=file.positive)] if options.test else []
    for test in tests:
        names = [str(one.columns.get("label")) for one in (file, test)]
        if file.scale[0] > file.scale[1] and names[0] != names[1] and options.scale is None:
            raise InputError(
                f"In {file.name} small labels mean alike, going by {names[0]}, but {test.name} has "
                f"{names[1]}. Give both files the same label column."
            )
    return [audit(one) for one in (file, *tests)]


def split_pairs(options: Options, audits: list[Audit]) -> Split:
    """Refuse pairs that nothing can be learnt from or measured on, and split the rest."""
    found, test = audits[0], audits[1] if options.test else None
    if found.positive:
        found.require_answers()
    else:
        found.require()
    if test:
        if not found.positive:
            test.require(pairs=20, others=2)
        elif test.positive:
            test.require_answers(pairs=20)
        else:
            raise InputError(f"{options.pairs} has only matching pairs, but {options.test} has others too.")
        if found.binary and not test.binary:
            raise InputError(f"{options.pairs} has yes/no labels, but {options.test} has graded ones.")
    split = make_split(found.pairs, test.pairs if test else None, found.file.groups)
    ours = {side: pairs for side, pairs in split.sides().items() if side != "test" or not test}
    split.warnings = lopsided(ours, found.pairs, found.file.categories, found.file.groups is not None)
    return split
