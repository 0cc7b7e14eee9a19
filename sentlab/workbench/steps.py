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
from sentlab.workbench.split import Split, make_split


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
    teacher: str | None = TEACHER
    out: Path | None = None
    overwrite: bool = False
    check: bool = False
    header: Header = None
    encoding: str | None = None

    def __post_init__(self) -> None:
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
    audits = [audit(read(options.pairs, scale=options.scale, sheet=options.sheet))]
    if options.test:
        audits.append(audit(read(options.test, scale=audits[0].file.scale)))
    return audits


def split_pairs(options: Options, audits: list[Audit]) -> Split:
    """Refuse labels that nothing can be learnt from or measured on, and split the rest."""
    audits[0].require()
    if not options.test:
        return make_split(audits[0].pairs)
    audits[1].require(pairs=20, others=2)
    if audits[0].binary and not audits[1].binary:
        raise InputError(f"{options.pairs} has yes/no labels, but {options.test} has graded ones.")
    return make_split(audits[0].pairs, audits[1].pairs)
