"""Tables as people save them."""

import csv
import gzip
import io
import json
import random
import re
import shlex
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import lib
from sentlab.cli.main import main
from sentlab.readers import limits
from sentlab.readers.bitext import read_gold, read_side
from sentlab.readers.pairs import read_pair_rows
from sentlab.readers.texts import read_distinct_texts, read_texts

ROWS = [
    ("The café shuts at six, I think.", 'He said "soon"; it was not.', 0.0),
    ("NA", "null", 2.5),
    ("007", "None", 5.0),
    ("=1+1", "<script>go()</script>", 1.25),
    ("First line\nsecond line", "A kite over the hill", 3.75),
    *((f"Boat {i} left the bay.", f"Ferry {i} is gone now.", i % 5 + 0.5) for i in range(12)),
]
HEADER = ("sentence1", "sentence2", "score")
CLEAN = [(a, b, score / 5) for a, b, score in ROWS]


def as_csv(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.fixture
def save(tmp_path):
    def write(content, name="pairs.csv"):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def triples(pairs):
    return list(pairs[["text_a", "text_b", "label"]].itertuples(index=False, name=None))


def parquet(table):
    pq.write_table(table, stream := io.BytesIO())
    return stream.getvalue()


def labelled(labels, name="label"):
    return as_csv(
        [("a", "b", name), *((f"An owl {i} hoots.", "It is dark.", x) for i, x in enumerate(labels))]
    )


PLAIN = as_csv([HEADER, *ROWS])
FRAME = pd.DataFrame(ROWS, columns=HEADER)
FORMS = {
    "plain": PLAIN,
    "no header": as_csv(ROWS),
    "tabs": as_csv([HEADER, *ROWS], delimiter="\t"),
    "decimal commas": as_csv([(a, b, str(x).replace(".", ",")) for a, b, x in ROWS], delimiter=";"),
    "percentages": as_csv([HEADER, *((a, b, f"{20 * x} %") for a, b, x in ROWS)]),
    "all quoted": as_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "Excel's hint": "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
    "title": as_csv([["Pairs, checked twice"], [], ["by", "the team"], map(str.upper, HEADER), *ROWS]),
    "title, no header": as_csv([["Our pairs", "", ""], *ROWS]),
    "empty rows": as_csv([[], HEADER, *ROWS[:3], [], ["", "", ""], *ROWS[3:], [], []]),
    "index": FRAME.to_csv(),
    "numbered columns": pd.DataFrame(ROWS).to_csv(),
    "ids": as_csv([("pairID", "Left", "Right", "mark"), *((f"p{i}", *row) for i, row in enumerate(ROWS))]),
    "label first": as_csv((x, a, b) for a, b, x in ROWS),
    **{encoding: PLAIN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    "gzip": gzip.compress(PLAIN.encode()),
    "jsonl": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in ROWS),
    "typed by hand": as_csv(ROWS, quoting=csv.QUOTE_NONNUMERIC).replace('",', '", '),
    "parquet": FRAME.to_parquet(),
    "xlsx": workbook(
        notes=[["Read me"]], pairs=[["Title"], [], [None, *HEADER], *([None, *r] for r in ROWS)]
    ),
}


@pytest.mark.filterwarnings("ignore:pairs.csv")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_file(form, save):
    assert triples(lib.read_pairs(save(FORMS[form]))) == CLEAN


@pytest.mark.parametrize("separator", ",;\t")
def test_whatever_the_csv_module_writes_comes_back(separator, save):
    rng, bits = random.Random(0), ["owl", "elm", '"', ",", ";", "\n", "\t", " ", '""', "é", "\u2028"]
    for _ in range(30):
        texts = [f"{''.join(rng.choices(bits, k=5))} x y".strip() for _ in range(40)]
        rows = [(a, b, i % 2) for i, (a, b) in enumerate(zip(texts[:20], texts[20:], strict=True))]
        assert triples(lib.read_pairs(save(as_csv([HEADER, *rows], delimiter=separator)))) == rows


@pytest.mark.parametrize("separator", ",\t")
def test_stray_quotes_swallow_no_row(separator, save):
    rows = [('"It opens here', "and goes on", 0), ("no quote", "at all", 1), ('and shuts here"', "so", 0)]
    rows += [('"Stop" he said', 'a 12" record', 1), ('"left side', 'right side"', 0)]
    rows += [(f"An owl {i}", f"An elm {i}", 1) for i in range(5)]
    text = "\n".join(separator.join(map(str, row)) for row in [HEADER, *rows])
    assert triples(lib.read_pairs(save(text))) == rows


def test_stray_quotes_join_no_lines_of_a_plain_list(save):
    texts = [
        '"It opens here',
        'and shuts here"',
        'A 12" record',
        'He said "soon" again',
        '"Stop"',
        'A 7" one',
    ]
    assert read_texts(save("\n".join(["text", *texts]))).texts == texts


def test_rows_are_numbered_as_a_spreadsheet_shows_them_and_none_goes_unreported(save):
    rows = [["Title"], HEADER, ROWS[4], [], ("alone", "", 1), ("a b", "c d", "n/a"), *ROWS[:3]]
    with pytest.warns(match="table.*row 1;.*empty.*row 4;.*blank text.*row 5;.*blank label.*row 6"):
        assert lib.read_pairs(save(as_csv(rows)))["row"].tolist() == [3, 7, 8, 9]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ([0, 2.5, 5], {"scale": "0-5"}, [0, 0.5, 1]),
        ([1, 3, 5], {"scale": (1, 5)}, [0, 0.5, 1]),
        ([-1, 0, 1], {"scale": "-1-1"}, [0, 0.5, 1]),
        ([-1, 1, 1], {}, [0, 1, 1]),
        ([10, 50, 95], {}, [0.1, 0.5, 0.95]),
        (["Yes", "no ", "TRUE", "False", 1], {}, [1, 0, 1, 0, 1]),
        (["duplicate", "Non-Duplicate", "not_duplicate"], {}, [1, 0, 0]),
        (["Good", "so-so", "bad"], {"labels": "good=1,so-so=0.5,bad=0"}, [1, 0.5, 0]),
        ([0, 1, 2], {"labels": {"0": 1, "1": 0.5, "2": 0}}, [1, 0.5, 0]),
    ],
)
def test_labels(cells, options, expected, save):
    assert lib.read_pairs(save(labelled(cells)), **options)["label"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (labelled([1, 3, 5]), {}, "--scale 0-5 or --scale 1-5"),
        (labelled([0, 6, 5]), {"scale": "0-5"}, r"6 is outside the scale 0-5 \(row 3\)"),
        (labelled([0, 1] * 60 + [5]), {}, "all except row 122 lie in 0-1"),
        (labelled(["good", "bad", "good"]), {}, "'bad' .row 3.*--labels"),
        (labelled([0, 1]), {"scale": "5"}, "LOW-HIGH"),
        (as_csv([("a", "b", "Ann", "Bo"), *((*r, 1 + r[2] / 2) for r in ROWS)]), {}, "--label .*'Ann'.*'Bo'"),
        (as_csv((a, b, a + b, x) for a, b, x in ROWS), {}, "--text-a and --text-b"),
        (PLAIN, {"label": "mark"}, "no column 'mark'.*'score'"),
        (PLAIN, {"text_a": 1, "text_b": "Sentence 1"}, "three different"),
        (as_csv(row[:2] for row in ROWS), {}, "three columns"),
        (workbook(one=ROWS, two=ROWS), {}, "--sheet: 'one', 'two'"),
        (FORMS["xlsx"][:900], {}, "damaged"),
        ('{"a": "b"}\n{"a"', {}, "line 2"),
        (as_csv([*ROWS, ("x" * 100_001, "y", 1)]), {}, "row 18: a cell has more"),
        ("\n\n", {}, "empty"),
        (PLAIN + '"Stop" he said,"a, b",1', {}, "row 19 has both quoted cells and stray"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_doubt_gets_a_message_with_the_way_out(content, options, message, save):
    with pytest.raises(lib.InputError, match=message):
        lib.read_pairs(save(content), **options)


@pytest.mark.filterwarnings("ignore:pairs.csv")
@pytest.mark.parametrize(
    ("name", "cells", "options", "expected"),
    [
        ("distance", [0, 0.25, 1], {}, [1, 0.75, 0]),
        ("cosineDistance", [0, 0.5, 2], {"scale": "0-2"}, [1, 0.75, 0]),
        ("dissimilarity", ["0%", "25%", "100%"], {}, [1, 0.75, 0]),
        ("is_not_duplicate", [0, 1, 1], {}, [1, 0, 0]),
        ("Different?", ["yes", "no", "no"], {}, [0, 1, 1]),
        ("mismatch", ["same", "different", "same"], {}, [1, 0, 1]),
        ("Rating (0 = identical, 5 = unrelated)", [0, 1, 5], {}, [1, 0.8, 0]),
        ("Same or different", [0, 1, 1], {}, [0, 1, 1]),
        ("rank", [1, 2, 5], {"scale": "5-1"}, [1, 0.75, 0]),
        ("distance", [0, 1, 1], {"labels": "0=0,1=1"}, [0, 1, 1]),
    ],
)
def test_a_name_says_which_way_its_labels_run(name, cells, options, expected, save):
    assert lib.read_pairs(save(labelled(cells, name)), **options)["label"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "cells"),
    [("label", [-1, 0, 1]), ("label", ["−1", 0, "+1"]), ("How different are the two texts?", [0, 2.5, 5])],
)
def test_every_flag_that_a_message_offers_works_as_typed(name, cells, save, capsys):
    rows = [(f"An owl {i} hoots.", f"It is dark at {i}.", cells[i % 3]) for i in range(180)]
    command = ["improve", str(save(as_csv([("a", "b", name), *rows]))), "--check"]
    assert main(command) == 2
    flags = re.findall(r"say (--(?:scale|labels)\S+)\.", capsys.readouterr().err)
    assert len(flags) == 2
    for flag in flags:
        assert main([*command, *shlex.split(flag)]) == 0


@pytest.mark.filterwarnings("ignore:pairs.csv")
def test_declared_classes_are_believed(tmp_path):
    from datasets import ClassLabel, Dataset

    def saved(*names):
        data = {
            "a": [row[0] for row in ROWS[5:9]],
            "b": [row[1] for row in ROWS[5:9]],
            "label": [0, 1, -1, 0],
        }
        table = Dataset.from_dict(data).cast_column("label", ClassLabel(names=list(names)))
        table.to_parquet(path := tmp_path / "pairs.csv")
        return path

    def labels(path, **options):
        return lib.read_pairs(path, **options)["label"].tolist()

    assert labels(saved("duplicate", "not_duplicate")) == [1, 0, 1]
    assert labels(saved("not_equivalent", "equivalent")) == labels(saved("LABEL_0", "LABEL_1")) == [0, 1, 0]
    with pytest.raises(lib.InputError, match='--labels "entailment=VALUE,neutral=VALUE"'):
        labels(path := saved("entailment", "neutral"))
    assert labels(path, labels="entailment=1,neutral=0") == labels(path, labels="0=1,1=0") == [1, 0, 1]


@pytest.mark.parametrize("cell", [["a b", "c d"], {"en": "a b"}, True])
def test_a_json_cell_that_is_not_a_text_is_refused_with_its_row(cell, save):
    records = [dict(zip(HEADER, row, strict=True)) for row in [*ROWS, ("a b", cell, 1)]]
    path = save(json.dumps(records), "pairs.json")
    for read in (lib.read_pairs, read_pair_rows, read_distinct_texts, lambda path: read_texts(path, "2")):
        with pytest.raises(lib.InputError, match="row 18: 'sentence2' holds .* not a text"):
            read(path)


def test_parquets_types_are_believed(save):
    texts = [row[0] for row in ROWS]
    others = {"tokens": [text.split() for text in texts], "image": [b"\xff\xd8"] * 17, "size": [0.5] * 17}
    path = save(parquet(pa.table({**others, "body": [text.encode() for text in texts]})))
    assert read_texts(path).texts == texts
    for name in others:
        with pytest.raises(lib.InputError, match=f"row 1: '{name}' holds .* not a text"):
            read_texts(path, name)


def test_null_is_blank_and_a_number_among_texts_is_its_digits(save):
    path = save('{"text": "a b"}\n{"text": null}\n{"text": NaN}\n{"text": 42}\n\n')
    assert read_texts(path).texts == ["a b", "", "", "42"]


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize("header", [False, True])
def test_as_many_texts_as_records(header, ids, save):
    texts = ["An owl hoots.", "", "It is dark.", "Rain falls.", "", ""]
    rows = [["text"], *([text] for text in texts)]
    if ids:
        rows = [[name, *row] for name, row in zip(["id", 1, 2, 3, 4, 5, ""], rows, strict=True)]
    assert read_texts(save(as_csv(rows if header else rows[1:]) + "\n\n")).texts == texts


@pytest.mark.parametrize("date", ["2024-01-{:02}", "1/{}/2024 9:30 AM"])
def test_ids_and_dates_are_no_column_of_text(date, save):
    with pytest.raises(lib.InputError, match="no column of text"):
        read_texts(save(as_csv([("id", "date"), *((i, date.format(i)) for i in range(1, 9))])))


@pytest.mark.parametrize("name", ["de.csv", "de.tsv", "de.xlsx"])
@pytest.mark.parametrize("ids", [False, True])
def test_a_side_for_mining_may_be_a_table(ids, name, save):
    texts = ["An owl hoots, and hoots.", 'He said "soon".', "It is dark."]
    rows = [("id", "text"), *((f"de-{i}", text) for i, text in enumerate(texts))]
    rows = [row if ids else row[1:] for row in rows]
    content = {"de.csv": as_csv(rows), "de.tsv": as_csv(rows, delimiter="\t"), "de.xlsx": workbook(one=rows)}
    side = read_side(save(content[name], name))
    assert side.texts == texts and list(side.rows) == (["de-0", "de-1", "de-2"] if ids else ["2", "3", "4"])
    with pytest.raises(lib.InputError, match="several columns of text. Mining takes"):
        read_side(save(PLAIN))


@pytest.mark.parametrize("gold", ["de-1\ten-2", '"de-1","en-2"', "source;target\nde-1;en-2", "en-2 de-1"])
def test_gold_pairs_as_a_spreadsheet_saves_them(gold, save):
    sides = [read_side(save(f"{name}-1\tone\n{name}-2\ttwo", name)) for name in ("de", "en")]
    assert read_gold(save(gold), *sides).tolist() == [[0, 1]]


def padded_workbook():
    stream = io.BytesIO(FORMS["xlsx"])
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2 * 10**6)
    return stream.getvalue()


def repeating_workbook():
    """Like Excel, this library stores a repeated text once."""
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        book.add_worksheet().write_column(0, 0, REPEATED)
    return stream.getvalue()


REPEATED = ["a long passage " * 200] * 600
TOO_LARGE = {
    "plain": (lambda: b"a" * 2 * 10**6, "1 MB"),
    "gzip": (lambda: gzip.compress(b"a" * 2 * 10**6), "1 MB"),
    "xlsx": (padded_workbook, "1 MB"),
    "xlsx that repeats": (repeating_workbook, "1 MB"),
    "parquet that repeats": (lambda: parquet(pa.table({"text": REPEATED})), "1 MB"),
    "parquet of categories": (
        lambda: parquet(pa.table({"a": pa.array(REPEATED).dictionary_encode()})),
        "1 MB",
    ),
    "parquet of lists": (lambda: parquet(pa.table({"a": [[text] for text in REPEATED]})), "1 MB"),
    "wide": (lambda: "0.123456789," * 17_000, "16,384 columns"),
    "wide json": (lambda: json.dumps(dict.fromkeys(range(17_000), "a")), "16,384 columns"),
    "many cells": (lambda: "a,b,c\n" * 9_000, "20,000 cells"),
    "ragged": (lambda: "a\t" * 900 + "\n" + "a\tb\n" * 900, "20,000 cells"),
    "many rows": (lambda: "\n" * 10_001, "10,000 rows"),
}


@pytest.fixture
def small_limits(monkeypatch):
    for name, limit in {"MAX_BYTES": 10**6, "MAX_CELLS": 20_000, "MAX_ROWS": 10_000}.items():
        monkeypatch.setattr(limits, name, limit)


@pytest.mark.parametrize("form", TOO_LARGE)
def test_limits_hold_on_what_a_table_unpacks_to(form, save, small_limits):
    content, limit = TOO_LARGE[form]
    with pytest.raises(lib.InputError, match=f"more than {limit}"):
        read_texts(save(content()))


@pytest.mark.parametrize("form", ["gzip", "many rows"])
@pytest.mark.parametrize("read", [read_side, read_distinct_texts])
def test_the_same_limits_hold_for_lines_that_are_kept(read, form, save, small_limits):
    content, limit = TOO_LARGE[form]
    with pytest.raises(lib.InputError, match=f"more than {limit}"):
        read(save(content(), "texts.txt"))


def test_texts_keep_their_places(save):
    texts = ["tea, for two", "", "café 🙂", "a\u2028b\x85c"]
    assert list(read_texts(save("\r\n".join(texts) + "\r\n", "texts.txt")).texts) == texts
    table = read_texts(save(as_csv([("id", "Text"), *enumerate(texts)])))
    assert (table.texts, table.rows) == (texts, [2, 3, 4, 5])
    assert read_texts(save("Text\nOne, two\n\nthree\nfour\nfive six\n")).texts[:3] == [
        "One, two",
        "",
        "three",
    ]
    assert read_texts(save(PLAIN), "SENTENCE2").texts == [row[1] for row in ROWS]
    with pytest.raises(lib.InputError, match="--column"):
        read_texts(save(PLAIN))
