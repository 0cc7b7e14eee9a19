"""`sentlab encode` and `sentlab search`."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import lib
from lib.errors import InputError
from sentlab.readers.cells import in_rows
from sentlab.readers.formulas import guard
from sentlab.readers.texts import Texts, read_texts
from sentlab.workbench import output

if TYPE_CHECKING:
    from lib.engine.encoder import SentenceEncoder


def open_model(options: argparse.Namespace) -> "SentenceEncoder":
    return lib.load(
        options.model,
        int8=options.int8,
        query_prompt=options.query_prompt,
        document_prompt=options.document_prompt,
    )


def _read(path: Path, options: argparse.Namespace) -> Texts:
    return read_texts(path, options.column, options.sheet, header=options.header, encoding=options.encoding)


def _tell(path: Path, file: Texts, *more: str) -> None:
    print(f"{path}: {'; '.join([*file.remarks, *more])}.", file=sys.stderr)


def _role(role: str | None, query_prompt: str | None, document_prompt: str | None) -> str | None:
    """A prompt that is given is never ignored: by itself it implies its role."""
    prompts = {"query": query_prompt, "document": document_prompt}
    given = [side for side, prompt in prompts.items() if prompt is not None]
    if not given or role in given:
        return role
    if role:
        raise InputError(f"--role {role} would ignore --{given[0]}-prompt. Pass --{role}-prompt.")
    if len(given) > 1:
        raise InputError("Say which of the two prompts to apply: --role query or --role document.")
    return given[0]


def encode(options: argparse.Namespace) -> int:
    role = _role(options.role, options.query_prompt, options.document_prompt)
    file = _read(options.file, options)
    if file.doubt:  # a wrong guess would put every vector one row off
        raise InputError(file.doubt)
    output.check(options.output, [options.file], options.overwrite)
    _tell(options.file, file)

    from sentlab.workbench.streaming import find_flaws, tell_flaws, write_vectors

    blank = [row for row, text in zip(file.rows, file.texts, strict=True) if not text.strip()]
    encoder = open_model(options)
    if role:
        encoder = encoder.for_queries() if role == "query" else encoder.for_documents()
    elif set(encoder.usage.prompts.values()) - {"", encoder.reader.prefix}:
        print("This model has prompts. To apply them, say --role query or --role document.", file=sys.stderr)
    fate = "Their vectors keep the order, but are alike whatever the texts mean."
    tell_flaws(
        options.file, file.rows, find_flaws(encoder.reader, file.texts), encoder.reader.max_length, fate
    )
    write_vectors(encoder, file.texts, options.output)
    print(
        f"Wrote {len(file.texts):,} vectors of {encoder.dimension} numbers to {options.output}, "
        f"from {file.origin}.",
        file=sys.stderr,
    )
    if blank:
        print(f"Blank texts got a vector too, to keep the order: {in_rows(blank)}.", file=sys.stderr)
    return 0


def _shown(cell: str) -> str:
    """Output that leaves the terminal may reach a spreadsheet."""
    line = output.one_line(cell)
    return line if sys.stdout.isatty() else guard(line)


def search(options: argparse.Namespace) -> int:
    file = _read(options.corpus, options)
    if not any(map(str.strip, file.texts)):
        raise InputError(f"{options.corpus} has no text in {file.origin}.")
    if not all(map(str.strip, options.queries)):
        raise InputError("A query is empty.")
    _tell(options.corpus, file, f"searching {file.origin}")

    from lib.engine.neighbours import Chosen, top_k
    from lib.engine.text import as_texts
    from sentlab.workbench.streaming import OTHER_MODEL, cached_vectors, readable_rows

    encoder = open_model(options)
    prompts, measure = encoder.search_prompts(), encoder.usage.measure
    if any(prompts) or measure != "cosine":
        print(f"The model's similarity is {measure}, and its prompts are {prompts}.", file=sys.stderr)
    if (unreadable := encoder.reader.unreadable(as_texts(options.queries))).all():
        raise InputError(f"The model can't read the query {options.queries[0]!r:.60}. {OTHER_MODEL}")
    documents = encoder.for_documents()
    readable = readable_rows(documents.reader, file.texts, options.corpus, file.rows)
    corpus = Chosen(cached_vectors(documents, file.texts), readable)
    queries = encoder.for_queries().encode(options.queries)
    all_scores, found = top_k(queries, corpus, options.k, measure=measure)
    found = readable[found]
    wanted = set(found.ravel().tolist())
    columns = file.columns if options.whole_row and file.columns else [file.texts]
    cells = {i: row for i, row in enumerate(zip(*columns, strict=True)) if i in wanted}
    for query, lost, scores, nearest in zip(options.queries, unreadable, all_scores, found, strict=True):
        print(output.one_line(query))
        if lost:
            print(f"The model can't read the query {query!r:.60}, so it has no results.", file=sys.stderr)
            continue
        for score, i in zip(scores, nearest, strict=True):
            print("", f"{score:.4f}", file.rows[i], *map(_shown, cells[i]), sep="\t")
    return 0
