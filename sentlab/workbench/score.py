"""`sentlab score`: a file's own rows, each with a model's score for its pair."""

import argparse
import sys
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

import lib
from lib.engine.encoder import SentenceEncoder
from lib.engine.progress import progress, silence
from lib.engine.text import TruncationWarning
from lib.errors import InputError
from lib.folders.pretrained import locate
from lib.folders.sbert import is_cross_encoder, load_cross_encoder
from lib.sbert import CrossEncoder
from sentlab.readers.cells import in_rows
from sentlab.readers.pairs import read_pair_rows
from sentlab.workbench import output
from sentlab.workbench.legibility import legibility

BLOCK = 1_024  # pairs that are scored and written at a time


def _say(line: str) -> None:
    print(line, file=sys.stderr)


def _load_scorer(
    model: str, query_prompt: str | None, document_prompt: str | None
) -> SentenceEncoder | CrossEncoder:
    if not is_cross_encoder(locate(model)):
        return lib.load(model, query_prompt=query_prompt, document_prompt=document_prompt)
    if query_prompt or document_prompt:
        raise InputError(f"{model} is a cross-encoder, which takes no prompts.")
    return load_cross_encoder(model)


def _scores(
    model: SentenceEncoder | CrossEncoder, pairs: list[tuple[str, str]], rows: list[int]
) -> Iterator[float]:
    """A score for each pair, or NaN where it would mean nothing. At the end it says which those are."""
    score = model.predict if isinstance(model, CrossEncoder) else model.score
    blank: list[int] = []
    unreadable: list[int] = []
    truncated = 0
    with progress("scoring", len(pairs), unit="pair") as bar:
        for start in range(0, len(pairs), BLOCK):
            block = pd.DataFrame(pairs[start : start + BLOCK], columns=["text_a", "text_b"])
            block["row"] = rows[start : start + BLOCK]
            filled = (block["text_a"] != "") & (block["text_b"] != "")
            read = legibility(model, block[filled])
            blank += block["row"][~filled].tolist()
            unreadable += read.unreadable
            truncated += read.truncated

            scores, usable = np.full(len(block), np.nan), filled & ~block["row"].isin(read.unreadable)
            with silence(), warnings.catch_warnings(action="ignore", category=TruncationWarning):
                scores[usable] = score(block["text_a"][usable], block["text_b"][usable])
            yield from scores.round(6)
            bar.update(len(block))
    if blank:
        _say(f"No score where there is a blank text: {in_rows(blank)}.")
    if unreadable:
        _say(
            f"No score where the model can't read a text: {in_rows(unreadable)}. Its tokenizer lacks most "
            "of their characters, so choose a model that knows their language."
        )
    if truncated:
        _say(f"{truncated:,} of the model's inputs had to be truncated to {model.reader.max_length} tokens.")


def run(options: argparse.Namespace) -> int:
    file = read_pair_rows(
        options.pairs,
        options.text_a,
        options.text_b,
        options.sheet,
        header=options.header,
        encoding=options.encoding,
    )
    output.check_table(options.output, [options.pairs], options.overwrite)
    first, second = (file.names[i] for i in file.text_columns)
    _say(f"{options.pairs.name}: scoring {first!r} against {second!r}; {'; '.join(file.remarks)}.")
    column = "score"
    while column in (name.strip().lower() for name in file.names):  # labels are often called that
        column = f"model_{column}"

    model = _load_scorer(options.model, options.query_prompt, options.document_prompt)
    scored = zip(file.rows, _scores(model, file.pairs, file.numbers), strict=True)
    output.write_table(options.output, [*file.names, column], ([*row, score] for row, score in scored))
    _say(f"Wrote {len(file.rows):,} rows to {options.output}, with the scores in {column!r}.")
    return 0
