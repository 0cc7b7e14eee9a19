"""What is wrong with a file of pairs, found before any model loads."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lib.errors import InputError
from sentlab.readers.cells import in_rows
from sentlab.readers.pairs import PairFile
from sentlab.workbench.split import Split

FEWEST_PAIRS = 60
FEWEST_OTHERS = 10  # labels that differ from the commonest
FEWEST_ANSWERS = 10
CONFLICT = 0.25  # of the scale


@dataclass
class Audit:
    file: PairFile
    pairs: pd.DataFrame  # those that go on, each once
    findings: dict[str, list[list[int]]]  # by kind: groups of rows that belong together

    @property
    def binary(self) -> bool:
        return self.file.binary

    @property
    def positive(self) -> bool:
        return self.file.positive

    @property
    def directed(self) -> bool:
        """Does the first text search for the second? Then (A, B) and (B, A) are two pairs."""
        return self.file.directed or self.positive

    def histogram(self) -> dict[str, int]:
        """On the file's own scale."""
        labels, (low, high) = self.pairs["label"], self.file.scale
        if self.positive:
            return {}
        if self.binary:
            return {"no": int((labels == 0).sum()), "yes": int((labels == 1).sum())}
        counts, edges = np.histogram(labels, np.arange(6) / 5)
        ends = [f"{low + (high - low) * edge:.3g}" for edge in edges]
        return {f"{ends[i]} to {ends[i + 1]}": int(count) for i, count in enumerate(counts)}

    def bars(self) -> list[str]:
        counts = self.histogram()
        most = max([1, *counts.values()])
        return [f"{name:>14} {count:>7,} {'#' * round(40 * count / most)}" for name, count in counts.items()]

    def lines(self) -> list[str]:
        file, (low, high) = self.file, self.file.scale
        scale = "yes or no" if self.binary else f"on the scale {low:g}-{high:g}"
        columns = f"Texts: {{text_a}} and {{text_b}}. Label: {{label}}, {scale}."
        if self.positive:
            why = "Every label in {label} is positive" if file.columns["label"] else "There are no labels"
            columns = f"{why}, so each text in {{text_a}} is to find its partner in {{text_b}}."
        elif self.directed:
            columns += " The pairs have a direction: {text_a} searches for {text_b}."
        remarks = [file.heading, *file.remarks()] + [
            f"{kind}: {in_rows(' & '.join(map(str, rows)) for rows in groups)}"
            for kind, groups in self.findings.items()
        ]
        return [
            f"{file.name}: {len(file.pairs):,} pairs read, {len(self.pairs):,} to use.",
            columns.format(**file.columns),
            *(f"{remark[0].upper()}{remark[1:]}." for remark in remarks if remark),
        ]

    def facts(self) -> dict[str, object]:
        """The same, with every row number."""
        return {
            "file": self.file.name,
            "columns": self.file.columns,
            "header": self.file.heading,
            "scale": [float(end) for end in self.file.scale],
            "binary": self.binary,
            "positive": self.positive,
            "directed": self.directed,
            "read": len(self.file.pairs),
            "usable": len(self.pairs),
            "left_out": self.file.left_out,
            "extra_cells": self.file.overlong,
            "findings": self.findings,
            "histogram": self.histogram(),
        }

    def require(self, pairs: int = FEWEST_PAIRS, others: int = FEWEST_OTHERS) -> None:
        """Refuse labels that nothing can be learnt from, or measured on."""
        name, counts = self.file.name, self.pairs["label"].value_counts()
        if len(counts) == 1:
            what = {0.0: "negative", 1.0: "positive"}.get(counts.index[0], "given the same label")
            raise InputError(
                f"All {len(self.pairs):,} pairs of {name} are {what}. A model learns, and is judged, by "
                "ranking alike pairs above unlike ones, so the file needs some of both."
            )
        self._require_size(pairs)
        if (rest := len(self.pairs) - counts.iloc[0]) < others:
            raise InputError(
                f"All but {rest} pairs of {name} have the same label. At least {others} must differ."
            )

    def require_answers(self, pairs: int = FEWEST_PAIRS) -> None:
        """The same for pairs with no labels."""
        self._require_size(pairs)
        for side in ("text_a", "text_b"):
            if (count := self.pairs[side].nunique()) < FEWEST_ANSWERS:
                raise InputError(
                    f"{self.file.name} has only {count} different texts in {self.file.columns[side]}. Pairs "
                    f"with no labels are judged by searching, which needs at least {FEWEST_ANSWERS}."
                )

    def _require_size(self, pairs: int) -> None:
        if len(self.pairs) < pairs:
            raise InputError(
                f"{self.file.name} has {len(self.pairs)} usable pairs, too few to measure a gain. It needs "
                f"at least {pairs}, and a gain of a few points shows only with a thousand or more."
            )


def audit(file: PairFile) -> Audit:
    """Copies of a pair become its first row, with their mean label. Yes and no take a vote.

    Only equal texts are copies, since one symbol can turn a label round, as in "x < 5" and "x > 5".
    The mirror of a pair is a copy unless pairs have a direction.
    """
    pairs, binary = file.pairs, file.binary
    identity = tuple if file.directed or file.positive else frozenset
    a, b = pairs["text_a"].tolist(), pairs["text_b"].tolist()
    copies: dict[Collection[str], list[int]] = {}
    for i, texts in enumerate(zip(a, b, strict=True)):
        copies.setdefault(identity(texts), []).append(i)

    labels, rows = pairs["label"].to_numpy(), pairs["row"].to_numpy()
    findings: dict[str, list[list[int]]] = {}
    kept = {}
    for key, same in copies.items():
        kind, label = "", labels[same].mean()
        if binary and label == 0.5:
            kind = "conflicting labels, left out"
        else:
            kept[same[0]] = round(label) if binary else label
            if np.ptp(labels[same]) >= CONFLICT:
                kind = f"conflicting labels, {'the majority taken' if binary else 'averaged'}"
            elif len(same) > 1:
                kind = "duplicates, merged" if len({a[i] for i in same}) == 1 else "mirrored pairs, merged"
            elif len(set(key)) == 1:
                kind = "a text paired with itself, kept"
        if kind:
            findings.setdefault(kind, []).append(rows[same].tolist())
    merged = pairs.iloc[list(kept)].assign(label=np.array(list(kept.values()), float))
    return Audit(file, merged.reset_index(drop=True), findings)


def data_facts(audits: list[Audit], split: Split) -> dict[str, object]:
    """What `--check --json` prints. A second audit is that of the user's test file."""
    sizes = {side: len(pairs) for side, pairs in split.sides().items()}
    facts = dict(zip(("audit", "test_audit"), (found.facts() for found in audits), strict=False))
    return {**facts, "split": {**sizes, "left_out": split.left_out}, "warnings": split.warnings}
